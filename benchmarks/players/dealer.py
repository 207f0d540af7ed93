"""Deals at one real controller, with now and then an early card, a cancellation or a void."""

import asyncio
import time

from benchmarks.soak.hands import DECK, draw_hand
from benchmarks.soak.pc import Pc

CARD_SECONDS = 0.6
LOOK_SECONDS = 0.1
ROUNDS_A_SHOE = 60
EARLY_SHARE = VOID_SHARE = 0.03


class Dealer:
    def __init__(self, table, folder, url, betting_seconds, chance):
        rules = {
            "table.id": table,
            "rounds.open": "dealer",
            "rounds.betting_seconds": betting_seconds,
            "rounds.last_bets_seconds": betting_seconds / 2,
            "rounds.confirm": "never",
            "scans.repeat_ms": 0,
        }
        self.pc = Pc(folder, url, rules, 0)
        self.first_card_at, self.last_card_at = {}, {}
        self.is_leaving = False
        self._betting_seconds, self._chance, self._shoe = betting_seconds, chance, []

    async def work(self):
        await asyncio.sleep(self._chance.uniform(0, 1.5 * self._betting_seconds))
        while not self.is_leaving:
            await self._deal_a_round()

    async def _deal_a_round(self):
        pc, chance = self.pc, self._chance
        if len(self._shoe) < 8 * len(DECK) - 5 * ROUNDS_A_SHOE:
            self._shoe = chance.sample(DECK * 8, 8 * len(DECK))
            pc.run.type("shoe")
        await self._until(lambda: pc.round_id, "round")
        round_id, (cards, _) = pc.round_id, draw_hand(self._shoe)
        if chance.random() < EARLY_SHARE:
            await asyncio.sleep(chance.uniform(0.2, 0.8) * self._betting_seconds)
            self._scan(round_id, cards[0])
            await self._until(lambda: pc.incident)
        while True:
            await self._until(lambda: pc.incident or not pc.bets_open)
            if pc.incident:
                may_go_on = pc.incident["kind"] == "early_card" and chance.random() < 0.7
                closed = pc.seen["incident.closed"]
                pc.run.type("resume" if may_go_on else "cancel")
                await self._until(lambda closed=closed: pc.seen["incident.closed"] > closed)
            elif pc.round_id:
                self._scan(round_id, cards[pc.on_felt])
                scans = pc.scans
                await asyncio.sleep(CARD_SECONDS)
                await self._until(lambda scans=scans: pc.scans > scans)
            else:
                break
        if chance.random() < VOID_SHARE:
            pc.run.type(f"void {round_id}")
        await asyncio.sleep(self._betting_seconds / 4)

    def _scan(self, round_id, card):
        self.first_card_at.setdefault(round_id, time.time())
        self.last_card_at[round_id] = time.time()
        self.pc.run.scan(card)

    async def _until(self, is_done, command=""):
        """`command` is given again each second, as it is refused while the broker is away."""
        for look in range(int(120 / LOOK_SECONDS)):
            self.pc.look()
            if is_done():
                return
            if command and look % 10 == 0:
                self.pc.run.type(command)
            await asyncio.sleep(LOOK_SECONDS)
        raise AssertionError(f"a table is stuck:\n{self.pc.run.output[-2000:]}")
