"""Every page follows its reader's language."""

import calendar
import json
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from table_controller.languages import shipped
from tests.support import every_page, pseudo
from tests.support.broker import wait_until
from tests.support.pages import MARKUP
from tests.support.screens import (
    PHONE_VIEWPORT,
    PLAYER_WINS,
    BareTable,
    illegible_text,
    serving_display,
)

pytestmark = pytest.mark.wording

# Names, ids and settings are the same in every language.
NAMES = " ".join((*every_page.NAMES, *every_page.DEALERS, "ana ada console scanner shoe table UTC"))
NAMES += " ".join(calendar.month_abbr)  # the browser has no dates in this language
WORDS = """() => [
  document.title,
  document.body.innerText,
  ...[...document.querySelectorAll("*")].flatMap((node) =>
    ["title", "aria-label", "placeholder", "alt"].map((name) => node.getAttribute(name)),
  ),
].join(" ")"""
HIDE_DATA = """() => {
  for (const node of document.querySelectorAll(".language, [name=zone], [name=table], code")) {
    node.remove();
  }
}"""


@pytest.fixture
def pages(tmp_path_factory, browser):
    folder = tmp_path_factory.mktemp("pages")
    web = {"web.locales": pseudo.write_pseudo_language(folder / "locales")}
    with ExitStack() as stack:
        page = stack.enter_context(browser.new_context(timezone_id="UTC")).new_page()
        yield page, every_page.EveryPage(stack, folder, page, web)


def english_on(page):
    page.evaluate(HIDE_DATA)
    text = re.sub(r"\S*[\w-]+[._][\w.-]+", "", page.evaluate(WORDS))
    return set(re.findall(r"\b[a-z]{3,}\b", text.lower())) - set(NAMES.lower().split())


@pytest.mark.timeout(300)
def test_every_page_in_a_padded_language_in_arabic_and_across_a_change(pages):
    """One test, since the studio takes long to stage."""
    shows_no_english_and_clips_no_text(*pages)
    fits_the_longest_real_words_on_a_phone(*pages)
    changes_its_language_in_place(*pages)
    runs_right_to_left_but_for_the_felt(*pages)


def shows_no_english_and_clips_no_text(page, every):
    flaws = []
    for state in every.states:
        page.set_viewport_size({"width": 1280, "height": 800})
        every.show(state, pseudo.TAG)
        flaws += [(state, flaw) for flaw in illegible_text(page)]
        page.set_viewport_size(PHONE_VIEWPORT)
        flaws += [(f"{state} on a phone", flaw) for flaw in illegible_text(page)]
        flaws += [(state, word) for word in english_on(page)]
    assert not flaws, "\n".join(map(str, flaws))


def fits_the_longest_real_words_on_a_phone(page, every):
    page.set_viewport_size(PHONE_VIEWPORT)
    for language in ("es", "pt-BR", "ru", "vi"):
        every.show("play", language)
        assert illegible_text(page) == [], language


def changes_its_language_in_place(page, every):
    page.set_viewport_size({"width": 1280, "height": 800})
    for state in ("floor-panel", "report", "scoreboard", "dealer-call", "play-settings", "staff"):
        every.show(state, "en")
        page.evaluate("window.isSamePage = true")
        page.locator(".language:visible").select_option(pseudo.TAG)
        expect(page.locator("html")).to_have_attribute("lang", pseudo.TAG)
        wait_until(lambda: not english_on(page), lambda state=state: (state, english_on(page)))
        assert page.evaluate("window.isSamePage")


def runs_right_to_left_but_for_the_felt(page, every):
    for state, parts in {
        "play": (".hand.player", ".hand.banker", "[data-spot=player]", "[data-spot=banker]"),
        "dealer-call": ("#pad .player", "#pad .banker", ".card >> nth=0", ".card >> nth=1"),
        "scoreboard": ("#big_road .cell >> nth=0", "#big_road .cell >> nth=-1"),
    }.items():
        every.show(state, "ar")
        expect(page.locator("html")).to_have_attribute("dir", "rtl")
        lefts = [page.locator(part).bounding_box()["x"] for part in parts]
        assert all(left < right for left, right in zip(lefts[::2], lefts[1::2], strict=True))


@pytest.mark.parametrize(
    ("browsers", "saved", "query", "shown"),
    [
        ("zh-TW", "", "", "zh-Hant"),
        ("pt-PT", "", "", "pt-BR"),
        ("de", "", "?lang=../x", "en"),
        ("zh-CN", "th", "", "th"),
        ("zh-CN", "th", "?lang=ko", "ko"),
    ],
)
def test_a_page_loads_only_the_language_of_its_address_its_viewer_or_its_browser(
    browser, browsers, saved, query, shown
):
    table = BareTable({"web.listen": 0})
    table.play(PLAYER_WINS)
    with serving_display(table) as display, browser.new_context(locale=browsers) as context:
        context.add_init_script(f"localStorage.language = '{saved}'")
        page, loaded = context.new_page(), []
        page.on("request", lambda request: loaded.extend(request.url.split("catalogue.json")[1:]))
        page.goto(f"{display.url}/scoreboard{query}")
        expect(page.locator("#bead_plate .on-bead")).to_have_text(shipped(shown)["letter.player"])
        assert (page.get_attribute("html", "lang"), loaded) == (shown, [f"?lang={shown}"])


def test_the_display_follows_each_dealers_badge(studio):
    table = studio.bare_table()
    page = studio.open(studio.display_of(table))
    for badge, choice, shown in (
        ("MEI", "zh-Hans", "zh-Hans"),
        ("OLGA", "ru", "ru"),
        ("NEW", None, "en"),
        ("MEI", None, "zh-Hans"),
    ):
        table.scan(f"CMD-DEALER-{badge}")
        expect(page.locator("#dealer")).to_contain_text(badge)
        if choice:
            page.locator(".language").select_option(choice)
        expect(page.locator("#instruction")).to_have_text(shipped(shown)["prompt.open_round"])


def test_a_studios_words_stay_text_and_what_they_lack_is_english(studio, tmp_path):
    (folder := tmp_path / "locales").mkdir()
    own = {"language": {"name": "Deutsch"}, "prompt": {"open_round": MARKUP}}
    (folder / "de.json").write_text(json.dumps(own))
    table = studio.bare_table({"web.locales": folder})
    page = studio.open(studio.display_of(table))
    page.locator(".language").select_option(label="Deutsch")
    expect(page.locator("#instruction")).to_have_text(MARKUP)
    expect(page.locator("#place")).to_have_text("Shoe 1")
