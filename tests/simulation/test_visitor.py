"""A visitor settles incidents without seeing the felt, and the dealer has to go along with it."""

from random import Random

import pytest

from simulators.dealer import Dealer
from simulators.faults import Faults
from simulators.mistakes import FOR_A_VISITOR
from simulators.steps import Dealt, Say, Watch
from table_controller.settings.loading import Layers
from table_controller.simulation import virtual

PATIENCE = 12345


@pytest.mark.parametrize("sets", ["", "rounds.open=first-card", "devices.shoe.driver=bee-tek"])
def test_whichever_button_a_visitor_presses_play_goes_on_and_matches_the_felt(sets, monkeypatch):
    rng, pressed = Random(1), set()

    class DealerWithVisitor(Dealer):
        def __init__(self, *arguments):
            super().__init__(*arguments, visitor_seconds=PATIENCE)

        def work(self):
            for step in super().work():
                if isinstance(step, Watch) and step.seconds == PATIENCE:
                    pressed.add(button := rng.choice(table.look().incident.commands))
                    card = f" {rng.choice('A23456789TJQK')}{rng.choice('SHDC')}"
                    yield Say(button + card * (button == "enter"), manager=True)
                yield step

    monkeypatch.setattr(virtual, "Dealer", DealerWithVisitor)
    settings = Layers.read(None, sets.split()).settings()
    table = virtual.VirtualTable(settings, 1, Faults(0.5, 0, FOR_A_VISITOR))
    results = {}
    for step, _, _, events in table.play(400):
        results |= {e.data.round_id: e.data for e in events if e.type == "round.result"}
        if isinstance(step, Dealt) and (result := results.get(step.round_id)):
            assert (result.player.cards, result.banker.cards) == (step.player, step.banker)
    assert pressed >= {"enter", "resume", "resume keep", "cancel", "rescan"}
