import pytest

from table_controller import InputError, replay

LINES = ["# a log", "2026-03-01T12:00:00.000Z !round", "2026-03-01T12:00:13.000Z TS 2D", "9H", "5C"]
CLEAN = "\n".join(LINES) + "\n"


def replay_bytes(tmp_path, data):
    (tmp_path / "day.log").write_bytes(data)
    return replay(tmp_path / "day.log")


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.rstrip().encode(),
        *[
            CLEAN.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ],
        CLEAN.replace("a log", "café").encode("cp1252"),
        CLEAN.replace("\n", " \t\n\n\xa0 ").encode(),
        CLEAN.replace("\n", " # why\n").encode(),
        CLEAN.lower().encode(),
        CLEAN.replace("!round", "! ROUND").encode(),
        CLEAN.replace("TS 2D", "10♠, 2♦\ufe0f").encode(),
        CLEAN.replace("TS 2D", "ST;D2").encode(),
        CLEAN.replace("9H", "\x02]C09H\x03").encode(),
        CLEAN.replace("01T12", "01 12").encode(),
        CLEAN.replace(".000Z", "").encode(),
        CLEAN.replace("2026", "[2026").replace(".000Z", ",000]").encode(),
        CLEAN.replace(".000Z", ",0Z").encode(),
        CLEAN.replace(".000Z", ",000 UTC").encode(),
        CLEAN.replace("T12", "T14").replace("Z", "+02:00").encode(),
        CLEAN.replace("T12", " 7").replace("Z", " -0500").encode(),
        CLEAN.replace("Z ", "Z\t").encode(),
        CLEAN.replace("Z TS 2D", 'Z,"TS","2D",').encode(),
        CLEAN.encode() + b"\0\0\0\x1a",
    ],
)
def test_a_log_as_people_save_it_reads_like_a_clean_one(tmp_path, data):
    clean = replay(LINES)
    assert len(clean.results) == 1
    assert replay_bytes(tmp_path, data).events == clean.events


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("!rond", "Did you mean round?"),
        ("!enter 1X", "enter CARD"),
        ("!dropped many", "dropped N"),
        ("9S !round", "a line of its own"),
        ("2026-02-30T12:00:00Z 9S", "not a time"),
        ("2026-03-01T12:00:61.000Z 9S", "not a time"),
        ("9999-12-31T23:59:59.000Z 9S", "year is out of range"),
        ("01/03/2026 12:00 9S", "ISO 8601"),
        ("12:00:13 9S", "ISO 8601"),
        ("2026-03-01 01:00:00 PM 9S", "24-hour"),
        ("2026-03-01 13:00:00 CET 9S", "offset"),
        ("2026-03-01 13:00:00 CET,!round", "offset"),
        ("!resend", "FROM TO"),
        ("2026-03-01T11:59:59Z 9S", "time runs backwards"),
        ("!set game.deks=6", "Did you mean game.decks?"),
        ("!set game.decks=0", "game.decks"),
        ("!set game.decks", "key=value"),
        ("!set table.id=other", "before the log's first input"),
        ("@links {}", "Did you mean link?"),
        ('@shoe {"kind": "draw", "card": "ZZ"}', "a card is"),
        ('@command {"name": "explode"}', "no such command"),
        ('@codes {"1": "ZZ"}', "a card such as"),
        ("@scan " + "[" * 9999, "@scan"),
        ('@clock {"ms": 99999999999999999}', "$.ms"),
        ('@stall {"ms": 1' + "0" * 400 + "}", "$.ms"),
        ('@takeover {"streams": ["a"], "cards_since": -99999999999999999}', "$.cards_since"),
        ("@state {}", "at the top"),
        ("X" * 257, "at most 256"),
        ("#" * 270_000, "at most 262,144"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    with pytest.raises(InputError, match=r"day\.log:2: ") as error:
        replay_bytes(tmp_path, f"2026-03-01T12:00:00Z !round\n{line}\n".encode())
    assert cause in str(error.value)


def test_a_witnesss_read_at_no_known_position_is_named(tmp_path):
    log = b'!set devices.w.role=witness\n@scan {"payload": "9S", "device": "w", "position": "P1"}'
    with pytest.raises(InputError, match=r"day\.log:2: @scan: a position is one of"):
        replay_bytes(tmp_path, log)


def test_a_spreadsheet_is_refused_as_what_it_is(tmp_path):
    with pytest.raises(InputError, match="plain text"):
        replay_bytes(tmp_path, b"PK\x03\x04\x14\x00")


def test_a_code_with_spaces_is_one_failed_read():
    assert [event["type"] for event in replay(["STAFF BADGE 12"]).events] == ["scan.rejected"]
