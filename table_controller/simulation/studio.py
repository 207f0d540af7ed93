"""The demo's tables: their settings, and for each a controller with its device and its staff."""

import secrets
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple, Self

from simulators.actions import SimulatedDevice
from simulators.dealer import Dealer
from simulators.devices.registry import serve
from simulators.faults import NO_FAULTS, Faults
from simulators.mistakes import A_SKIP_THAT_FITS, FOR_A_VISITOR
from simulators.steps import Say
from table_controller.contract.requests import Request, Update
from table_controller.errors import InputError
from table_controller.runtime.controller import Controller
from table_controller.settings.devices import DeviceSettings
from table_controller.settings.loading import Layers, layer_of
from table_controller.settings.model import Settings
from table_controller.settings.network import KeySettings, MqttSettings
from table_controller.settings.web import VideoSettings
from table_controller.simulation.house import (
    device_options,
    house_of,
    simulated_device,
    simulated_witness,
)
from table_controller.simulation.live import ANSWER_SECONDS, Feed, LiveStage
from table_controller.web.access import Access

USUAL_TABLES = 4
FELT_TABLE = 3  # the last, since it takes longest to start
VISITOR_SECONDS = 90  # real seconds, at any speed
# The first table's window is short, so that there is soon a result to see.
TABLES = (("Speed", 4, "Mia"), ("Turbo", 7, "Jonas"), ("Salon", 10, "Amara"), ("Grand", 12, "Wei"))
LIMITS = {"player": 5000, "banker": 5000, "banker_no_commission": 5000, "tie": 500}
SLOWEST_ANSWER_SECONDS = 5


class Plan(NamedTuple):
    rounds: int | None
    speed: float
    seed: int
    tables: int
    faults: bool

    @classmethod
    def of(
        cls, rounds: int | None, speed: float, seed: int | None, tables: int | None, faults: bool
    ) -> Self:
        seed = secrets.randbelow(10_000) if seed is None else seed
        return cls(rounds, speed, seed, tables or (1 if rounds else USUAL_TABLES), faults)

    def rounds_at(self, index: int) -> int | None:
        return self.rounds and len(range(index, self.rounds, self.tables))

    def faults_at(self, index: int) -> Faults:
        if self.faults:
            return Faults()
        if self.rounds:
            return NO_FAULTS
        if self.has_felt_camera(index):
            return Faults(0.15, 0, [A_SKIP_THAT_FITS], surely_in_hand=2, second=0, witness=0)
        # About one incident for the visitor in 20 hands, and the first within a minute.
        first = 3 if index == min(1, self.tables - 1) else None
        return Faults(0.05, 0, FOR_A_VISITOR, surely_in_hand=first, second=0, witness=0)

    def has_felt_camera(self, index: int) -> bool:
        """The felt camera runs in real time, so only an open-ended, watched demo has one."""
        return index == FELT_TABLE and self.speed == 1 and not (self.rounds or self.faults)

    @property
    def visitor_seconds(self) -> float:
        return 0 if self.rounds else VISITOR_SECONDS * self.speed


def table_settings(layers: Layers, plan: Plan, index: int) -> Settings:
    """The user's own settings, over the demo's defaults."""
    name, betting_seconds, _ = TABLES[index % len(TABLES)]
    defaults: dict[str, object] = {
        "table.name": f"{name} Baccarat {index + 1}",
        "rounds.betting_seconds": betting_seconds,
        "rounds.last_bets_seconds": min(5, betting_seconds // 2),
        # On a fast clock 20 seconds pass sooner than a busy PC can read a card.
        "rounds.card_timeout_seconds": min(3600, max(20, SLOWEST_ANSWER_SECONDS * plan.speed)),
        "cards.idle_hours": 0,
    }
    if plan.has_felt_camera(index) and not any(key[0] == "devices" for key in layers.given()):
        defaults |= {"devices.scanner.driver": "serial", "devices.felt.driver": "felt-camera"}
    if not any(key[0] == "bets" for key in layers.given()):
        defaults["bets"] = {bet: {"min": 5, "max": most} for bet, most in LIMITS.items()}
    settings = Layers(layer_of(defaults, "demo") | layers.file, {}, layers.arguments).settings()
    if plan.speed != 1 and any(each.kind.watches_felt for each in settings.devices.values()):
        raise InputError("a felt camera's film runs in real time: leave out --speed")
    table = settings.table
    if plan.tables > 1:
        stem = table.id[:60] if ("table", "id") in layers.given() else "table"
        name = f"{table.name} {index + 1}" if ("table", "name") in layers.given() else table.name
        table = table.model_copy(update={"id": f"{stem}-{index + 1}", "name": name})
    return settings.model_copy(update={"table": table})


def on_own_broker(settings: Settings, url: str, key_file: Path) -> Settings:
    """Forces the demo's broker, so that no simulated result reaches real consumers."""
    mqtt = MqttSettings(url=url, prefix=settings.mqtt.prefix, keepalive_seconds=30)
    keys = {"demo": KeySettings(file=key_file, role="manager")}
    return settings.model_copy(update={"mqtt": mqtt, "keys": keys})


class DemoTable(NamedTuple):
    display_url: str | None
    staff: Future[None]
    video: VideoSettings | None


@contextmanager
def playing_table(
    settings: Settings, plan: Plan, index: int, folder: Path, access: Access
) -> Iterator[DemoTable]:
    house, feed, rounds = house_of(settings), Feed(), plan.rounds_at(index)
    readers = dict(filter(None, [simulated_device(settings), simulated_witness(settings)]))
    opened: list[SimulatedDevice] = []
    dealer_name = TABLES[index % len(TABLES)][2]

    def hand_over(update: Update) -> None:
        results = sum(b'"type":"round.result"' in event for event in update.events)
        is_new_round = any(b'"type":"round.opened"' in event for event in update.events)
        if is_new_round and b'"phase":"betting"' in update.state and hasattr(opened[-1], "sweep"):
            opened[-1].sweep()
        feed.tell(update.state, results, online=True)

    def order(say: Say) -> None:
        by = "simulated manager" if say.manager else dealer_name
        controller.submit(Request(say.text, by, say.manager)).result(6 * ANSWER_SECONDS)

    def work() -> None:
        if rounds != 0:
            order(Say(f"dealer {dealer_name}"))
            seed = f"{plan.seed} table {index + 1}" if index else plan.seed
            dealer = Dealer(house, feed.look, seed, plan.faults_at(index), plan.visitor_seconds)
            stage = LiveStage(house, feed, opened[0], order, plan.speed, *opened[1:])
            stage.play(dealer.work(), rounds)

    with ExitStack() as stack:
        devices, video = {}, None
        for name, reader in readers.items():
            device, aimed = _open_device(reader, folder / f"{settings.table.id}-faces")
            opened.append(stack.enter_context(closing(device)))
            devices[name] = reader.model_copy(update={"port": device.port, **aimed})
            if broadcast := getattr(device, "broadcast", None):
                video = VideoSettings(high=broadcast(960), low=broadcast(480))
        controller = Controller(
            settings.model_copy(update={"devices": devices, "lamps": {}}),
            folder / settings.table.id,
            speed=plan.speed,
            any_port=True,
            access=access,
            shares_pairing=True,
        )
        controller.listen(hand_over)
        with controller, ThreadPoolExecutor(1, "simulated staff") as staff:
            try:
                yield DemoTable(controller.pairing_url, staff.submit(work), video)
            finally:
                feed.stop()


def _open_device(device: DeviceSettings, faces: Path) -> tuple[SimulatedDevice, dict[str, object]]:
    """Returns the simulated device, and the settings it needs besides its port."""
    if device.kind.watches_felt:
        from drivers.felt.storage import save_deck
        from simulators.felt.device import SimulatedFelt
        from simulators.felt.scene import Scene

        scene = Scene(layout="boxes")
        save_deck(scene.learned_deck(), faces)
        return SimulatedFelt(scene), {
            "player": scene.player,
            "banker": scene.banker,
            "faces": faces,
        }
    try:
        return serve(device.driver, **device_options(device)), {}
    except OSError:  # some containers have no ptys
        return serve(device.driver, transport="tcp", **device_options(device)), {}
