"""How a server refuses a request: with a code and facts, which the page words itself."""

from collections.abc import Mapping

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from table_controller.words import Phrase


class Refused(Exception):
    def __init__(self, status: int, why: Phrase, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(why)
        self.status, self.why, self.headers = status, why, headers

    @staticmethod
    async def respond(_: Request, error: Exception) -> Response:
        assert isinstance(error, Refused)
        body = {"code": error.why.code, "args": error.why.args, "message": str(error.why)}
        return JSONResponse(body, error.status, error.headers)
