import msgspec

from table_controller.player.tables import Felt


def test_a_state_from_a_release_that_has_no_notice_code_is_accepted():
    empty = {"cards": [], "total": None}
    state = {
        "name": "Table 1",
        "phase": "betting",
        "shoe": 1,
        "round": 1,
        "round_id": "one",
        "player": empty,
        "banker": empty,
        "last_hand": False,
        "bets": ["player", "banker"],
        "limits": {},
        "both_sides": False,
    } | dict.fromkeys(["dealer", "next", "winner", "closes_at"])
    assert msgspec.convert(state, Felt).notice_code is None
