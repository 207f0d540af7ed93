import asyncio
from types import SimpleNamespace

from table_controller.player.pages import TOLD_AT_ONCE, Pages
from table_controller.web.live import Streams


def test_news_for_many_pages_reaches_them_all_and_lets_requests_in_between():
    pages, told = Pages(), []
    app = SimpleNamespace(state=SimpleNamespace(streams=Streams(100)))
    request = SimpleNamespace(app=app, query_params={})

    def render(kind, key):
        return key

    async def read(stream):
        await anext(stream)
        told.append(await anext(stream))
        await stream.aclose()

    async def told_in_each_turn():
        answers = [pages.respond(request, [("table", "t")], render, bool) for _ in range(100)]
        reading = asyncio.gather(*(read(answer.body_iterator) for answer in answers))
        await asyncio.sleep(0)
        pages.touch("table", "t")
        counts = []
        while not reading.done():
            await asyncio.sleep(0)
            counts.append(len(told) - sum(counts))
        return counts

    assert max(asyncio.run(told_in_each_turn())) == TOLD_AT_ONCE
    assert told == [b'data: [["table","t"]]\n\n'] * 100
