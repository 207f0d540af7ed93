"""The book alone, at the pytest plugin's table: as a game server's own tests would do it."""

import itertools
import sqlite3
from contextlib import ExitStack
from decimal import Decimal

import pytest

from table_controller import Consumer, StakeError
from table_controller.client.book import Book, Order
from table_controller.client.ledger import writing
from table_controller.client.tickets import Tickets
from table_controller.player.accounts import Accounts
from table_controller.player.audit import audit

LIMITS = {
    "bets.banker.min": 5,
    "bets.banker.max": 100,
    "bets.both_sides": False,
    "bets.tie.pays": "8.12345678",
}
pytestmark = pytest.mark.table_settings(LIMITS)


class Server(ExitStack):
    def __init__(self, table, folder):
        super().__init__()
        self.table, self._folder, self._ids = table, folder, itertools.count()
        self.restart()
        Accounts(self.ledger).add("ada", "none")

    def restart(self):
        self.close()
        self.ledger = self.enter_context(writing(self._folder))
        positions = self.ledger.positions()
        self._consumer = self.enter_context(Consumer(self.table.url, positions=positions))
        self.book = Book(self.ledger, self._consumer)
        self.table.attach(self._consumer)
        while self.table.table_id not in self._consumer.positions:
            self._consumer.receive(10)
        self.book.open_table(self.table.table_id, self._consumer.positions[self.table.table_id])

    def order(self, request=None):
        table = self.table
        return Order(
            "ada", request or f"r{next(self._ids)}", table.table_id, table.state["round_id"]
        )

    def place(self, request=None, **stakes):
        self.book.place(self.order(request), {bet: Decimal(sum) for bet, sum in stakes.items()})

    def undo(self, request=None):
        self.book.undo(self.order(request))

    def balance(self):
        """Once it has taken all that the table has published."""
        last = self.table.events[-1]
        while self._consumer.positions[self.table.table_id] != (
            last["stream"],
            int(last["sequence"]),
        ):
            message = self._consumer.receive(10)
            if message.topic == "events":
                self.book.take(message.table, message.body)
        return self.ledger.balance("ada")


@pytest.fixture
def server(live_table, tmp_path):
    with Server(live_table, tmp_path) as server:
        live_table.open_round()
        yield server
    assert audit(tmp_path).faults == []


def test_a_win_is_paid_exactly_and_its_void_can_leave_a_debt(server, live_table):
    server.place(tie="999.99")
    result = live_table.play("a tie")
    assert server.balance() == Decimal("9123.3655454322") + Decimal("0.01")
    Accounts(server.ledger).transfer("ada", "out", "withdrawal", Decimal(9000))
    server.restart()
    live_table.command(f"void {result['data']['round_id']}")
    assert server.balance() == -8000
    live_table.open_round()
    with pytest.raises(StakeError, match="balance"):
        server.place(tie=1)


def test_all_of_a_players_stakes_are_checked_together(server):
    server.place(banker=60)
    for stakes, cause in [
        ({"banker": 41}, "maximum"),
        ({"banker_no_commission": 41}, "maximum"),
        ({"player": 5}, "forbids"),
        ({"tie": 1, "player_pair": 940}, "balance"),
        ({"dragon": 5}, "no bet"),
    ]:
        with pytest.raises(StakeError, match=cause):
            server.place(**stakes)
    server.undo()
    with pytest.raises(StakeError, match="minimum"):
        server.place(banker=4)
    with pytest.raises(StakeError, match="no bet to undo"):
        server.undo()
    assert server.balance() == 1000


def test_a_side_bet_is_refused_after_its_last_round(server, live_table):
    for _ in range(44):
        live_table.command("cancel")
        live_table.open_round()
    with pytest.raises(StakeError, match="not open"):
        server.place(player_bonus=5)
    server.place(player_pair=5)
    assert server.balance() == 995


def test_a_request_acts_once_even_after_the_close_and_a_restart(server, live_table):
    server.place("first", banker=10)
    server.place("second", banker=20, tie=1)
    server.undo("back")
    for _ in range(2):
        server.place("second", banker=20, tie=1)
        server.undo("back")
        assert server.balance() == 990
        live_table.wait(12)
        server.restart()
    with pytest.raises(StakeError, match="closed"):
        server.undo()


def test_a_bet_meant_for_an_earlier_round_is_not_taken_on_this_one(server, live_table):
    stale = server.order()
    live_table.play()
    live_table.open_round()
    with pytest.raises(StakeError, match="closed"):
        server.book.place(stale, {"tie": Decimal(1)})


def test_a_round_that_ends_while_the_server_is_down_is_settled_once(server, live_table):
    server.place(banker=10)
    server.close()
    result = live_table.play("Banker wins")
    for _ in range(2):
        server.restart()
        assert server.balance() == Decimal("1009.5")
    for kind in ("round.result", "round.cancelled"):
        server.book.take(live_table.table_id, result | {"type": kind})
    assert server.balance() == Decimal("1009.5")


def test_a_settlement_that_fails_leaves_the_position_where_it_was(server, live_table):
    server.place(banker=10)
    live_table.play("Banker wins")
    failing = (
        "CREATE TEMP TRIGGER full BEFORE INSERT ON positions BEGIN SELECT raise(FAIL, ''); END"
    )
    server.ledger.db.execute(failing)
    with pytest.raises(sqlite3.Error):
        server.balance()
    assert server.ledger.balance("ada") == 990
    server.restart()
    assert server.balance() == Decimal("1009.5")


@pytest.mark.parametrize(("restarts", "standing"), [(False, {"banker": 10}), (True, {})])
def test_changes_that_may_have_followed_an_early_card_are_reversed(
    server, live_table, restarts, standing
):
    server.place(banker=10)
    live_table.wait(8)  # LAST BETS shows that bets were still open
    server.undo()
    server.place(player=50)
    live_table.scan("9S")
    if restarts:
        server.restart()
    live_table.command("resume")
    assert server.balance() == 1000 - sum(standing.values())
    assert Tickets(server.ledger).of("ada", live_table.state["round_id"]).stakes == standing


@pytest.mark.parametrize("command", ["cancel", "void"])
def test_stakes_at_a_dead_pc_wait_until_its_successor_ends_the_round(
    server, live_table, tmp_path, command
):
    server.place(banker=10)
    round_id = live_table.state["round_id"]
    live_table.replace_pc()
    assert (server.balance(), audit(tmp_path).unfinished) == (990, [round_id])
    live_table.command(f"void {round_id}" if command == "void" else command)
    assert (server.balance(), audit(tmp_path).unfinished) == (1000, [])


def test_neither_another_table_nor_a_malformed_result_ends_a_round(server, live_table, caplog):
    server.place(banker=10)
    result = live_table.play("Banker wins")
    server.book.take("another", result)
    server.book.take(live_table.table_id, result | {"data": result["data"] | {"payouts": {}}})
    assert server.ledger.balance("ada") == 990
    assert "a manager must void it" in caplog.text
    assert server.balance() == Decimal("1009.5")


@pytest.mark.parametrize("paid", ["NaN", "1000000", 0.95])
def test_a_wrong_payout_is_held_through_a_restart_until_its_void(
    server, live_table, tmp_path, paid
):
    server.place(banker=10)
    server.restart()
    result = live_table.play("Banker wins")
    result["data"]["payouts"]["banker"] = paid
    server.book.take(live_table.table_id, result)
    server.restart()
    round_id = result["data"]["round_id"]
    assert (server.balance(), audit(tmp_path).unfinished) == (990, [round_id])
    assert Tickets(server.ledger).round(round_id).held["code"].startswith("payout_")
    live_table.open_round()
    server.place(player_bonus=1)
    live_table.play("player_bonus wins")
    before = server.balance()
    live_table.command(f"void {round_id}")
    assert before > 990 and server.balance() == before + 10


def test_the_audit_works_the_payouts_out_from_the_cards(live_table, tmp_path):
    with Server(live_table, tmp_path) as server:
        live_table.open_round()
        server.place(banker=10)
        live_table.play("Banker wins")
        server.balance()
        forged = """replace(CAST(result AS TEXT), '"tie":"-1"', '"tie":"8"')"""
        server.ledger.db.execute(f"UPDATE rounds SET result = {forged}")
    (fault,) = audit(tmp_path).faults
    assert 'the payout of "tie" is "8", but its ways give "-1"' in fault
