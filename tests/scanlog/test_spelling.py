from hypothesis import given
from hypothesis import strategies as st

from table_controller.codes.tables import load_codes
from table_controller.contract.inputs import Broker, Command, Link, Notice, Report, Scan, Start
from table_controller.scanlog.lines import parse_line
from table_controller.scanlog.replay import Replay
from table_controller.scanlog.spelling import origin_line, spell, state_lines
from table_controller.settings.loading import Layers
from tests.support.dealing import NOON, Dealing, setup

TEXT = st.text(max_size=20) | st.sampled_from(
    ["9S", "!round", "#1", "@x", "9S 2D", "12:00", "]C09S"]
)
INPUTS = st.one_of(
    st.builds(
        Scan, TEXT, st.just("scanner") | TEXT, st.sampled_from([None, "burn"]), st.booleans()
    ),
    st.builds(
        Command, st.just("dealer"), st.sampled_from(["Mia", "No #1", "A;"]), st.just("log") | TEXT
    ),
    st.builds(Link, TEXT, st.booleans(), TEXT),
    st.builds(Notice, TEXT),
    st.builds(Broker, st.booleans()),
    st.just(Start(("a", "b"))),
    st.just(Report("draw", "player", 1, "AS")),
)


@given(INPUTS, st.none() | st.integers(0, 4 * 10**12))
def test_every_input_is_read_back_as_it_was_written(told, now):
    line = spell(told, now)
    assert line.isascii()
    assert line.isprintable()
    assert parse_line(line + "\n", load_codes("standard")) == (now, [told])


@given(st.text(min_size=1, max_size=20))
def test_settings_are_read_back_with_their_code_table(name):
    chosen = {"table.name": name, "bets.tie.min": "2.50", "bets.banker_bonus.pays.9": 20}
    chosen |= {"bets.player.offered": False, "cards.codes": "gone.csv", "cards.change_hours": 0.1}
    written = setup(chosen, {"#1": "AS", "x y": "CUT"})
    earlier = setup({"bets.tie.max": 1, "bets.player_pair.min": 5})
    run = Replay(Layers())
    list(run.run(f"{spell(earlier, NOON)}\n{spell(written, NOON)}\nx y".split("\n")))
    assert run.table.state.rules == written.rules
    assert run.table.state.shoe.last_round == 1


def test_a_log_can_start_from_a_saved_state():
    live = Dealing().play("9S 2D")
    lines = f"{origin_line('t', 's')}\n{state_lines(live.setup, live.table.save())}\nKH 5C"
    result = list(Replay(Layers()).run(lines.split("\n")))[-1]
    assert result.data.round_id == live.scan("KH 5C").last("round.result")["round_id"]
