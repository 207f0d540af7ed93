"""The report page in Chromium, with a real broker and floor."""

import csv

import pytest
from playwright.sync_api import expect

from table_controller.contract.times import parse_time
from table_controller.floor.program import Floor
from table_controller.words import say
from tests.support.broker import PATIENCE, wait_until
from tests.support.pages import press
from tests.support.screens import (
    PHONE_VIEWPORT,
    PLAYER_WINS,
    TIE,
    BareTable,
    chromium,
    client_of,
    settings_of,
)

MARKUP = "<img src=x onerror=alert(1)>" + "ü" * 150
DAY = "from=2026-10-25T00:00&to=2026-10-26T00:00"

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture
def floor(tmp_path, broker, heard):
    with (
        Floor(settings_of({"web.floor": 0}), broker.url, tmp_path) as floor,
        client_of(floor.url) as client,
    ):
        for name, time in (("one", "03:10+03:00"), ("two", "03:10+02:00")):
            table = BareTable({"table.id": name}, parse_time(f"2026-10-25 {time}"))
            table.publish_with(heard.publish)
            wait_until(lambda name=name: name in client.get("/report.json").text)
            table.command("dealer Mia")
            table.play(PLAYER_WINS, TIE)
            table.command(f"void 1 {MARKUP}")
        wait_until(lambda: client.get("/report.json").json()["rounds"]["voided"] == 2)
        yield floor


def test_a_manager_reads_the_day_on_a_phone_narrows_it_and_downloads_it(floor):
    with chromium() as browser:
        page = browser.new_page(timezone_id="Europe/Riga", viewport=PHONE_VIEWPORT)
        errors = []
        page.on("pageerror", errors.append)
        page.goto(f"{floor.url}/report?{DAY}")
        expect(page.locator("#dealer_rounds td")).to_have_text(
            ["Mia", "4", "2", "0", "2", "0", "193.5"]
        )
        expect(page.locator("#voids [data-column=note]")).to_have_text([MARKUP] * 2)
        expect(page.locator(".bars.rounds rect")).to_have_count(2)
        page.get_by_text(say("report.verdict.few", count=1, results=1)).first.click()
        expect(page.locator("#odds li").first).to_contain_text(say("report.count.player"))
        assert page.evaluate("document.documentElement.scrollWidth") == 390

        page.get_by_label(say("report.page.from"), exact=True).fill("2026-10-25T03:00")
        press(page, say("report.page.show"))
        press(page, say("report.page.second_time", time="03:00"))
        expect(page.locator("#voids [data-column=table]")).to_have_text(["two"])
        with page.expect_download() as download:
            page.locator("#csv").click()
        rows = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
        assert [(row[2], row[-1]) for row in rows if row[:1] == ["voids"]] == [("two", MARKUP)]

        page.locator("[name=table]").select_option("one")
        press(page, say("report.period.last_month"))
        expect(page.locator("#table_rounds [data-column=table]")).to_have_text(["one"])
        page.goto(f"{floor.url}/report?table=three")
        expect(page.get_by_role("alert")).to_contain_text(say("refusal.report_unknown_table"))
        assert not errors
