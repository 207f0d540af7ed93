"""The simulated mistakes. Each replaces the correct scan of one card."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from simulators import rule
from simulators.actions import LineNoise, Replug, ShowCard, ShowCode, Unplug
from simulators.hand import Hand
from simulators.house import House
from simulators.shoe import Card
from simulators.steps import Freeze, Garble, Say, Steps, Wait, Watch

SECONDS_PER_CARD = (0.6, 1.1)
PAST_THE_LAST_HAND = "dealing past the last hand"  # made by `Dealer`, outside any hand
NOISE, FLIPPED_BIT = ON_THE_LINE = ("line noise", "a flipped bit")
BANKER_FIRST, SWAPPED = "scanning Banker first", "two cards swapped"
MISREAD, OLD_HAND = "a misread", "the old hand again"


def pace(rng: Random) -> Wait:
    return Wait(rng.uniform(*SECONDS_PER_CARD))


def _may_lose(hand: Hand, index: int | None = None) -> None:
    hand.errors.add(("lost", hand.cards[hand.scanned if index is None else index].face))


def _may_add(hand: Hand, index: int | None = None) -> None:
    hand.errors.add(("added", hand.cards[hand.scanned if index is None else index].face))


def scan_twice(hand: Hand, rng: Random) -> Steps:
    _may_add(hand)
    yield hand.showing(hand.scanned)
    yield Wait(rng.uniform(0.05, 1.5))
    yield from hand.scan_next()


def hold_over_scanner(hand: Hand, rng: Random) -> Steps:
    _may_add(hand)
    reread = Wait(rng.uniform(0.08, 0.75))  # each make of scanner has its own delay
    for _ in range(rng.randint(2, 5)):
        yield hand.showing(hand.scanned)
        yield reread
    yield from hand.scan_next()


def read_earlier_card(hand: Hand, rng: Random) -> Steps:
    _may_add(hand, earlier := rng.randrange(hand.scanned - 1))
    yield from (hand.showing(earlier), pace(rng))
    yield from hand.scan_next()


def second_reader(hand: Hand, rng: Random) -> Steps:
    hand.second_reader_lead = rng.uniform(0.1, 1.5)
    yield from hand.scan_next()


def skip_scan(hand: Hand, rng: Random) -> Steps:
    _may_lose(hand)
    yield from hand.move_on()


def ignore_failed_read(hand: Hand, rng: Random) -> Steps:
    yield replace(hand.showing(hand.scanned), worn=True)
    yield from skip_scan(hand, rng)
    if hand.scanned <= hand.last:
        yield pace(rng)
        yield from hand.scan_next()


def stray_rescan(hand: Hand, rng: Random) -> Steps:
    for index in range(hand.scanned):
        _may_lose(hand, index)
    yield from (hand.house.command("rescan"), pace(rng))
    yield from hand.scan_next()


def twins_in_a_burst(hand: Hand, rng: Random) -> Steps:
    _may_lose(hand)
    yield from hand.scan_next()
    if hand.scanned <= hand.last:  # an old hand can be shorter than the one that was planned for
        yield Wait(0.01)
        yield from hand.scan_next()


def staff_badge(hand: Hand, rng: Random) -> Steps:
    yield from (ShowCode(f"00{rng.randrange(10**4):04}"), pace(rng))
    yield from hand.scan_next()


def stall(hand: Hand, rng: Random) -> Steps:
    yield Freeze(True)
    for _ in range(rng.randint(1, len(hand.cards) - hand.scanned)):
        yield from hand.scan_next()
        yield pace(rng)
    # The longest outlast the betting clock.
    yield from (Wait(rng.uniform(0, 15 if rng.random() < 0.5 else 2)), Freeze(False))


def overdraw_in_a_stall(hand: Hand, rng: Random) -> Steps:
    yield from hand.scan_next()
    yield Freeze(True)
    yield from _draw_extra(hand, rng)
    yield from (Wait(rng.uniform(0, 6)), Freeze(False))


def scan_during_pause(hand: Hand, rng: Random) -> Steps:
    _may_lose(hand)
    yield Say("pause")
    yield pace(rng)
    yield from hand.scan_next()


def pull_cable(hand: Hand, rng: Random) -> Steps:
    yield Unplug()
    # A shoe that runs the hand is plugged in again before it gives its result.
    left = hand.last - hand.scanned + (not hand.house.runs_hand)
    for _ in range(min(rng.randint(0, 2), left)):
        _may_lose(hand)
        yield pace(rng)
        yield from hand.scan_next()
    yield Wait(rng.uniform(1, 10))
    yield Replug()
    yield Watch(lambda screen: all(screen.devices.values()))


def draw_too_many(hand: Hand, rng: Random) -> Steps:
    yield from hand.scan_next()
    yield from _draw_extra(hand, rng)


def _draw_extra(hand: Hand, rng: Random) -> Steps:
    extra = hand.extra = hand.shoe.draw()
    shown = ShowCard(extra.code, extra.face, "extra")
    yield from (pace(rng), *hand.witness.see(shown), shown)


def draw_too_few(hand: Hand, rng: Random) -> Steps:
    if rng.random() < 0.5:
        yield Wait(rng.uniform(3, 6))
        yield Say("round")
    yield Watch(lambda screen: screen.incident)


def scan_early(hand: Hand, rng: Random) -> Steps:
    yield from hand.scan_next()


def drop_cards(hand: Hand, rng: Random) -> Steps:
    yield Say(f"dropped {rng.randint(1, 5)}")
    yield Wait(rng.uniform(2, 6))
    yield from hand.scan_next()


def worn_barcode(hand: Hand, rng: Random) -> Steps:
    if hand.house.runs_hand or (_can_offer_again(hand.house) and rng.random() < 1 / 3):
        yield replace(hand.showing(hand.scanned), worn=True)
        yield pace(rng)
        yield from hand.scan_next()  # it reads at the second try
    else:
        yield from unreadable_barcode(hand, rng)


def unreadable_barcode(hand: Hand, rng: Random) -> Steps:
    hand.worn = hand.cards[hand.scanned]
    if _can_offer_again(hand.house) and rng.random() < 0.5:
        yield Wait(rng.uniform(2, 4))  # most scanners stay silent, and the dealer gives up
        yield Say("defective")
        yield from hand.move_on()
    else:
        yield from hand.scan_next()


def foreign_card(hand: Hand, rng: Random) -> Steps:
    face = hand.cards[hand.scanned].face
    hand.foreign = hand.cards[hand.scanned] = Card(face, f"99{rng.randrange(10**6):06}")
    if hand.house.reads_in_shoe or hand.house.driver == "camera":
        hand.worn = hand.foreign  # these read no codes but their own
    yield from hand.scan_next()


def stray_card(hand: Hand, rng: Random) -> Steps:
    """The hand gets a card from another shoe, and the shoe's own copy is still to come."""
    own = hand.stray = hand.cards[hand.scanned]
    hand.shoe.slip_in(own, rng.randrange(len(hand.shoe)))
    if hand.house.unique_codes:
        yield from foreign_card(hand, rng)  # another set of cards has other codes
    else:
        yield from hand.scan_next()


def line_noise(hand: Hand, rng: Random) -> Steps:
    _may_lose(hand)
    burst = LineNoise(rng.randbytes(rng.randint(1, 12)))
    gap = Wait(rng.choice((0, 0.3)))
    if rng.random() < 0.5:
        yield from (burst, gap, *hand.scan_next())
    else:
        _may_add(hand)  # the screen says "Scan again", and the dealer may obey
        yield from hand.scan_next()
        yield from (gap, burst)


def flipped_bit(hand: Hand, rng: Random) -> Steps:
    _may_lose(hand)
    yield Garble(hand.showing(hand.scanned), rng.random())
    yield from hand.move_on()


def banker_first(hand: Hand, rng: Random) -> Steps:
    yield from _scan_in_order(hand, (2, 3, 0, 1) if hand.house.by_hand else (1, 0, 3, 2), rng)


def swap_two_cards(hand: Hand, rng: Random) -> Steps:
    if hand.scanned == hand.last:  # an old hand can be shorter than the one that was planned for
        yield from hand.scan_next()
        return
    first, last = hand.scanned, rng.randint(hand.scanned + 1, hand.last)
    yield from _scan_in_order(hand, (last, *range(first + 1, last), first), rng)


def _scan_in_order(hand: Hand, indexes: Sequence[int], rng: Random) -> Steps:
    for count, index in enumerate(indexes):
        if count:
            yield pace(rng)
        yield from hand.draw()
        _may_lose(hand)
        yield hand.showing(index)
        yield from hand.move_on()


def misread(hand: Hand, rng: Random) -> Steps:
    """A good read of another card."""
    shown = hand.showing(hand.scanned)
    face = rng.choice(sorted(hand.house.codes.keys() - {shown.card, "CUT"}))
    _may_lose(hand)
    hand.errors.add(("added", face))
    code = shown.code.removesuffix(hand.cards[hand.scanned].code) + hand.house.codes[face][0]
    yield replace(shown, code=code, card=face)
    yield from hand.move_on()


def old_hand_again(hand: Hand, rng: Random) -> Steps:
    hand.take_for_new()
    yield from hand.scan_next()


def _where_a_hand_lies(hand: Hand, rng: Random) -> int | None:
    is_lying = sum(map(len, hand.left_lying.values())) >= 4
    return 0 if is_lying and not hand.kept and hand.cut_before is None else None


def _can_offer_again(house: House) -> bool:
    return not house.reads_in_shoe and house.driver != "camera"


def _on_a_serial_line(house: House) -> bool:
    return house.driver not in ("camera", "keyboard")


def _any_card(hand: Hand, rng: Random) -> int | None:
    return rng.randint(hand.scanned, hand.last)


def _in_mid_hand(hand: Hand, rng: Random) -> int | None:
    return rng.randint(hand.scanned + (not hand.house.betting_clock), hand.last)


def _at_twins(hand: Hand, rng: Random) -> int | None:
    cards = hand.cards
    return next((i for i in range(hand.scanned, hand.last) if cards[i] == cards[i + 1]), None)


def _is_scanned(house: House) -> bool:
    return not house.reads_in_shoe


class Mistake(NamedTuple):
    name: str
    make: Callable[[Hand, Random], Steps]
    possible: Callable[[House], bool] = lambda house: True
    at_card: Callable[[Hand, Random], int | None] = _any_card
    weight: int = 2  # 1 for those that end the shoe, or few shoes would reach their cutting card
    while_bets_open: bool = False
    card_is_out: bool = True  # it has been drawn by the time the mistake begins


SCANNING_EARLY = Mistake(
    "scanning early",
    scan_early,
    lambda house: house.betting_clock and not (house.seals or house.runs_hand),
    lambda hand, rng: hand.scanned,
    while_bets_open=True,
)
A_CARD_TOO_MANY = Mistake("a card too many", draw_too_many, at_card=lambda hand, rng: hand.last)
MISTAKES = (
    Mistake("scanning twice", scan_twice, _is_scanned),
    Mistake("holding a card over the scanner", hold_over_scanner, _can_offer_again),
    Mistake("scanning during a pause", scan_during_pause, at_card=_in_mid_hand),
    Mistake("an unplugged cable", pull_cable),
    Mistake("skipping a scan", skip_scan, _is_scanned),
    Mistake(
        "an earlier card read again",
        read_earlier_card,
        _is_scanned,
        lambda hand, rng: rng.randint(2, hand.last),
    ),
    Mistake(
        "an ignored failed read",
        ignore_failed_read,
        _can_offer_again,
        lambda hand, rng: rng.randrange(hand.scanned, hand.last),
    ),
    Mistake(
        "a stray rescan", stray_rescan, _is_scanned, lambda hand, rng: rng.randint(1, hand.last)
    ),
    # Few hands have two equal cards in a row, hence the high weight.
    Mistake("twins in a burst", twins_in_a_burst, _can_offer_again, _at_twins, weight=30),
    Mistake("a staff badge", staff_badge, _can_offer_again),
    Mistake(
        "a second dealing reader", second_reader, lambda house: house.virtual and _is_scanned(house)
    ),
    Mistake("a stall", stall, lambda house: house.virtual, card_is_out=False),
    SCANNING_EARLY._replace(
        name="scanning early in a stall",
        make=stall,
        possible=lambda house: house.virtual and SCANNING_EARLY.possible(house),
        card_is_out=False,
    ),
    A_CARD_TOO_MANY._replace(
        name="a card too many in a stall",
        make=overdraw_in_a_stall,
        possible=lambda house: house.virtual,
    ),
    A_CARD_TOO_MANY,
    Mistake(
        "a card too few",
        draw_too_few,
        at_card=lambda hand, rng: hand.last if hand.last >= 4 else None,
        card_is_out=False,
    ),
    SCANNING_EARLY,
    Mistake("dropping cards", drop_cards, weight=1),
    Mistake("a worn barcode", worn_barcode, weight=1),
    Mistake("a foreign card", foreign_card, lambda house: not house.runs_hand, weight=1),
    Mistake("a card from another shoe", stray_card, weight=1),
    Mistake(BANKER_FIRST, banker_first, _is_scanned, lambda hand, rng: None if hand.kept else 0),
    Mistake(
        SWAPPED,
        swap_two_cards,
        _is_scanned,
        lambda hand, rng: rng.randrange(hand.scanned, hand.last),
    ),
    Mistake(MISREAD, misread, lambda house: house.driver == "serial"),
    Mistake(
        OLD_HAND,
        old_hand_again,
        lambda house: _is_scanned(house) and house.virtual,
        _where_a_hand_lies,
        card_is_out=False,
    ),
    Mistake(NOISE, line_noise, _on_a_serial_line),
    Mistake(FLIPPED_BIT, flipped_bit, _on_a_serial_line),
)


def _where_a_skip_still_makes_a_hand(hand: Hand, rng: Random) -> int | None:
    for skipped in range(hand.scanned, hand.last + 1):
        scans = [card.face for index, card in enumerate(hand.cards) if index != skipped]
        sides: dict[str, list[str]] = {"player": [], "banker": []}
        while scans and (side := rule.who_draws(sides["player"], sides["banker"])):
            sides[side].append(scans.pop(0))
        if not scans and not rule.who_draws(sides["player"], sides["banker"]):
            return skipped
    return None


# No scanner can notice this one.
A_SKIP_THAT_FITS = Mistake(
    "skipping a scan", skip_scan, lambda house: house.has_witness, _where_a_skip_still_makes_a_hand
)
# Each of these is sure to call for a manager.
FOR_A_VISITOR = (
    Mistake("a worn barcode", unreadable_barcode, lambda house: not house.runs_hand),
    A_CARD_TOO_MANY._replace(possible=lambda house: not house.runs_hand),
    SCANNING_EARLY,
    Mistake("a pause", lambda hand, rng: iter([Say("pause")]), at_card=_in_mid_hand, weight=1),
)
