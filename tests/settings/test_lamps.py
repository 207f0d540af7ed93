import pytest

from table_controller.cli.options import settings_from
from table_controller.errors import InputError


def board(*pairs):
    return settings_from(None, [f"lamps.a.{pair}" for pair in pairs]).lamps["a"]


def test_a_ports_lines_are_given_by_name_or_by_number():
    assert board("driver=lines", 'channels={held="DTR", betting=1}').channels == {
        "held": 2,
        "betting": 1,
    }


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        (["channels.held=9"], "has the outputs 1 to 8"),
        (["driver=modbus", "channels.held=0"], "has the outputs 1 to"),
        (["driver=lines", "channels.held=3"], "has the outputs rts and dtr"),
        (["channels.bets=1"], "'betting', 'last_bets'"),
        (["port=tcp://127.0.0.1:502"], "only for the driver modbus"),
        (["driver=lines", "port=socket://127.0.0.1:4001"], "use rfc2217"),
        (["framing=7E1"], "needs 8 data bits"),
    ],
)
def test_what_a_board_cannot_do_is_refused(pairs, cause):
    with pytest.raises(InputError, match=cause):
        board(*pairs)
