import json

from table_controller.table.machine import Table
from tests.support.journal import PLAYER_NATURAL, Dealer, tamper


def test_a_restart_keeps_the_shoe_the_cards_their_counts_and_the_due_card_change(tmp_path):
    with Dealer(tmp_path) as dealer:
        dealer.deal(*PLAYER_NATURAL)
        dealer.deal("AS", "AH", "AD")
        dealer.command("video-lost")
        before, counts, results = dealer.state, dealer.table.cards_left(), dealer.table.results
        dealer.now += 60_000
        dealer.restart()
        after = dealer.state
        for name in ("shoe", "round_id", "player", "banker", "next", "card_change_due"):
            assert getattr(after, name) == getattr(before, name)
        assert (dealer.table.cards_left(), dealer.table.results) == (counts, results)
        assert (after.incident.kind, after.card_change_due) == ("restarted", "video_lost")
        sequences = [int(json.loads(event)["sequence"]) for event in dealer.events]
        assert sequences == list(range(1, len(sequences) + 1))


def test_recovery_reads_no_old_input(tmp_path, monkeypatch):
    with Dealer(tmp_path) as dealer:
        dealer.deal_shoe(rounds=2)
        dealer.command("shoe")
        dealer.deal("AS", "AH")
        tamper(tmp_path, "UPDATE entries SET input = 'no later release could read this'")
        applied, apply = [], Table.apply
        monkeypatch.setattr(Table, "apply", lambda *call: applied.append(call) or apply(*call))
        dealer.restart()
        assert len(applied) == 4  # the start, the settings and two links
        assert (dealer.state.shoe, dealer.state.banker.cards) == (2, ["AH"])


def test_settings_that_change_the_game_wait_for_the_next_shoe(tmp_path):
    with Dealer(tmp_path) as dealer:
        dealer.deal(*PLAYER_NATURAL)
        dealer.restart("bets.player.pays=2")
        dealer.deal("CUT", *PLAYER_NATURAL)
        dealer.wait(5000)
        dealer.command("shoe")
        dealer.deal(*PLAYER_NATURAL)
        paid = [event["data"]["payouts"]["player"] for event in dealer.of_type("round.result")]
        assert paid == ["1", "1", "2"]


def test_no_round_is_played_out_for_the_time_that_the_table_was_down(tmp_path):
    with Dealer(tmp_path) as dealer:
        dealer.deal(*PLAYER_NATURAL)
        dealer.now += 600_000
        dealer.restart()
        assert len(dealer.of_type("round.bets_closed")) == 1
        assert dealer.state.incident is None


def test_the_end_of_a_shoe_carries_the_hash_of_the_row_before_it(tmp_path):
    with Dealer(tmp_path) as dealer:
        dealer.deal(*PLAYER_NATURAL)
        head = dealer.journal.last.hash
        dealer.command("end-shoe")
        assert dealer.of_type("shoe.ended")[0]["chainhead"] == head.hex()
