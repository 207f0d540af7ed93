"""Every lamp driver against its simulated board, over a real pty or socket."""

import queue
from contextlib import closing, contextmanager

import pytest

from drivers.lamps.board import BoardConfig, board_opener
from drivers.lamps.link import BoardLink
from drivers.readings import Connected, Disconnected
from simulators.actions import LineNoise, Replug, Unplug
from simulators.devices.lamps import LampBoard
from simulators.devices.registry import serve
from table_controller.commissioning.doctor.lamps import check_board
from tests.support.controller import PtyScanner
from tests.support.devices import PATIENCE_SECONDS, wait_until
from tests.support.ports import free_port

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:serial")

READ_FIRST_COIL = bytes.fromhex("01 01 00 00 00 01 FD CA")


def config_of(kind, port, outputs=(1, 2), **more):
    return BoardConfig(kind.removesuffix("-rtu"), port, outputs, **more)


@contextmanager
def linked(config, wanted):
    links = queue.Queue()
    link = BoardLink(config, lambda: set(wanted), links.put)
    link.start()
    try:
        yield link, lambda: links.get(timeout=PATIENCE_SECONDS)
    finally:
        link.stop()
        link.join()


@pytest.mark.parametrize("kind", ["lcus", "modbus", "modbus-rtu", "lines"])
def test_a_board_shows_what_is_wanted_across_an_unplug_and_is_dark_after_a_stop(kind):
    wanted = [2]
    with closing(LampBoard(kind, free_port())) as board:
        with linked(config_of(kind, board.port), wanted) as (link, next_link):
            assert next_link() == Connected()
            wanted[0] = 1
            link.wake()
            wait_until(lambda: board.lit == {1})
            assert [change.lit for change in board.changes] == [{2}, set(), {1}]
            board.perform(Unplug())
            assert isinstance(next_link(), Disconnected)
            wanted[0] = 2
            board.perform(Replug())
            assert next_link() == Connected()
            wait_until(lambda: board.lit == {2})
        wait_until(lambda: not board.lit)


def test_what_a_crash_left_lit_goes_out_and_other_outputs_are_left_alone():
    with closing(LampBoard("lcus")) as board:
        config = config_of("lcus", board.port)
        with closing(board_opener(config)()) as earlier:
            earlier.switch(1, True)
            earlier.switch(8, True)
        wait_until(lambda: board.lit == {1, 8})
        with linked(config, []):
            wait_until(lambda: board.lit == {8})


def test_an_lcus_board_gets_the_published_bytes_again_and_again():
    with closing(serve("serial")) as wire, linked(config_of("lcus", wire.port, (1,)), [1]):
        wait_until(lambda: wire.heard.startswith(bytes.fromhex("A0 01 01 A2") * 2))


def test_modbus_rtu_on_a_serial_port_asks_again_after_a_spoiled_answer():
    first_coil_on = bytes.fromhex("01 05 00 00 FF 00 8C 3A")
    with (
        closing(serve("serial")) as wire,
        linked(config_of("modbus", wire.port, (1,)), [1]) as (_, next_link),
    ):
        wait_until(lambda: wire.heard == READ_FIRST_COIL)
        wire.perform(LineNoise(bytes.fromhex("01 01 01 00 51 88")))
        wait_until(lambda: wire.heard == READ_FIRST_COIL + first_coil_on)
        wire.perform(LineNoise(first_coil_on[:-1] + b"?"))
        wait_until(lambda: wire.heard == READ_FIRST_COIL + first_coil_on * 2)
        wire.perform(LineNoise(first_coil_on))
        assert next_link() == Connected()
        assert next_link() == Disconnected(f"{wire.port}: unit 1 does not answer Modbus RTU")


def test_doctor_tries_every_output_and_says_what_is_wrong(tmp_path):
    def found(*arguments):
        (finding,) = check_board("lamps.a", config_of(*arguments))
        return f"{finding.level} {finding.text} {finding.remedy}"

    with closing(LampBoard("modbus")) as board:
        assert found("modbus", board.port).startswith(f"ok {board.port} answers")
        assert "refuses output 99" in found("modbus", board.port, (1, 99))
        assert "has no channels" in found("modbus", board.port, ())
    assert "no such device Plug the device in" in found("lcus", str(tmp_path / "gone"))
    with PtyScanner() as pty:
        assert "not the kind of device" in found("lines", pty.port)


def test_an_adapters_echo_is_not_taken_for_a_boards_answer():
    (finding,) = check_board("lamps.a", config_of("modbus", "loop://"))
    assert (finding.level, finding.text) == (
        "PROBLEM",
        "loop://: unit 1 does not answer Modbus RTU",
    )


def test_a_board_is_heard_behind_an_adapter_that_echoes():
    with (
        closing(serve("serial")) as wire,
        linked(config_of("modbus", wire.port, (1,)), [1]) as link,
    ):
        wait_until(lambda: wire.heard == READ_FIRST_COIL)
        wire.perform(LineNoise(READ_FIRST_COIL + bytes.fromhex("01 01 01 00 51 88")))
        wait_until(lambda: len(wire.heard) == 16)
        wire.perform(LineNoise(bytes(wire.heard[8:]) * 2))
        assert link[1]() == Connected()
