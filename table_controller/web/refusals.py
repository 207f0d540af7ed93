"""How a server refuses a request: with a code and facts, which the page words itself."""

from collections.abc import Mapping

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from table_controller.words import Phrase


class Refused(Exception):
    def __init__(self, status: int, why: Phrase, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(why)
        self.status, self.why, self.headers = status, why, headers

    def response(self) -> Response:
        body = self.why.as_fact | {"message": str(self.why)}
        return JSONResponse(body, self.status, self.headers)


async def answer_refusal(_: Request, error: Exception) -> Response:
    assert isinstance(error, Refused)
    return error.response()
