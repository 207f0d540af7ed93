"""Each kind of incident: what it means, what staff are told, and what may close it.

A message names a card only once bets have closed on it: see `Table.withheld_from`.
"""

from typing import NamedTuple

from table_controller.contract.documents import Prompt
from table_controller.contract.events import IncidentKind
from table_controller.game.drawing import Side


class Kind(NamedTuple):
    means: str
    says: str  # the message, with room for its facts
    rescan: bool = False  # the dealer can close it alone, with `rescan`
    prompt: Prompt = "rescan"  # what she is then told to do
    enter: bool = True  # a manager can close it by typing the card that is owed
    gives_way_to: tuple[IncidentKind, ...] = ()  # kinds that say more, and so take its place


_GRAVER: tuple[IncidentKind, ...] = ("device_disagrees", "device_error", "stalled")

INCIDENTS: dict[IncidentKind, Kind] = {
    "overdraw": Kind(
        "A card was scanned after the hand was complete.",
        "A card was scanned after the hand was complete. Keep it apart and call the manager. "
        "Manager: if the screen matches the felt, `resume` burns the card{keep}. If not, "
        "`void {round}` overturns the result first.",
        rescan=True,
        prompt="compare",
        enter=False,
    ),
    "underdraw": Kind(
        "A new round or shoe was asked for while a card is owed.",
        "The hand is not finished: {owed} is still owed a card. If a scan was missed, give "
        "`rescan`. Or call the manager: `resume` to have it scanned, `enter CARD` to type it, or "
        "`cancel`.",
        rescan=True,
        prompt="compare",
        gives_way_to=("stalled",),
    ),
    "card_timeout": Kind(
        "A card has been owed for `rounds.card_timeout_seconds`.",
        "No card for {owed} in {seconds:g} seconds: a scan may have been missed. Give `rescan` and "
        "scan the round's cards again from the first, or call the manager to `enter CARD`, "
        "`resume` or `cancel`.",
        rescan=True,
        gives_way_to=("defective_barcode", *_GRAVER),
    ),
    "early_card": Kind(
        "A card was scanned while bets were open, or with no round open.",
        "A card was scanned while bets were open. Call the manager. Manager: `resume` closes the "
        "bets at once, and the card is scanned again in its turn; `cancel` returns the stakes.",
        enter=False,
    ),
    "card_after_last_hand": Kind(
        "A card was scanned between two shoes.",
        "A card was scanned after the last hand of the shoe. Stop dealing and call the manager. "
        "Manager: `resume`, and the dealer {next_step}.",
        enter=False,
    ),
    "defective_barcode": Kind(
        "`scans.read_attempts` reads failed in a row, or the dealer gave `defective`.",
        "This card's barcode will not read. Show it to the manager. Manager: `enter CARD` types "
        "it, and the cards are changed after this hand; `resume` if it was a false alarm.",
    ),
    "impossible_card": Kind(
        "A copy too many of a card came out, a card of another set, or a second cutting card.",
        "{name} cannot be in this shoe: {why}. Keep it apart and call the manager. The cards must "
        "be changed. Manager: `cancel`, or finish the hand with `enter CARD` or `resume`.",
    ),
    "misplaced_card": Kind(
        "A reader that knows positions has a card where the rule does not.",
        "A card was read at {actual}, but {expected}. If a scan was missed, give `rescan`. Or "
        "call the manager: `resume` to have it read in its place, `enter CARD`, or `cancel`.",
        rescan=True,
        prompt="compare",
        gives_way_to=("stalled",),
    ),
    "device_disagrees": Kind(
        "An electronic shoe's result is not the one that its cards make.",
        "The shoe says {theirs}, but {ours}. Leave the cards where they are and call the manager. "
        "Manager: compare screen and felt. `resume` goes on with the cards on the screen, `undo` "
        "and `enter CARD` correct them, `cancel` returns the stakes.",
    ),
    "device_error": Kind(
        "An electronic shoe reports a fault, or one of its messages was lost.",
        "A message from the shoe was lost. Finish no more than this hand, and call the manager. "
        "Manager: compare screen and felt, then `resume`, `enter CARD` or `cancel`.",
    ),
    "device_lost": Kind(
        "A card reader's link dropped during a round.",
        "The link to {device} dropped, so a card may have been missed. Check its cable. When it is "
        "back, give `rescan` {how}, or call the manager to `resume` or `cancel`.",
        rescan=True,
        gives_way_to=_GRAVER,
    ),
    "restarted": Kind(
        "The controller came back during a round.",
        "The controller restarted during this round, so a card may have been missed. Now give "
        "`rescan` {how}, or call the manager to `resume` or `cancel`.",
        rescan=True,
        gives_way_to=_GRAVER,
    ),
    "manual": Kind(
        "Somebody gave `pause`.",
        "The manager is wanted: the table was paused by {by}. Manager: `resume` when all is well.",
        gives_way_to=_GRAVER,
    ),
    "witness_disagrees": Kind(
        "A witness is sure of other cards than were scanned.",
        "The readers differ: {theirs}; the scans are {ours}. Lay each card in its place, give "
        "`rescan` and scan the hand again. Or call the manager to `resume` or `cancel`.",
        rescan=True,
        gives_way_to=("stalled",),
    ),
    "stalled": Kind(
        "A scan was delayed, and may have come while bets were open, or belong to the hand before.",
        "Scans were held up for as much as {seconds:.1f} seconds, and a card may {what}. Leave the "
        "cards where they are and call the manager. Manager: {remedy}.",
        enter=False,
    ),
    "close_unheard": Kind(
        "Betting stopped before the close that consumers know, and the broker missed that.",
        "A card came out while the broker was not hearing this table, so bets may have been taken "
        "after it. Call the manager. Manager: `cancel` returns the stakes. `resume` only if no bet "
        "can have been late.",
        enter=False,
    ),
    "takeover": Kind(
        "This journal is new, and the table's former PC left a round unfinished.",
        "The table's former PC left round {round} of shoe {shoe} unfinished. Clear the felt and "
        "call the manager. Manager: `cancel` returns its stakes. If its result did go out, "
        "`resume` lets that stand and `void {id}` overturns it.",
        enter=False,
    ),
}

# These stand in for a kind's own message, where it has another cause.
OVERDRAW_BEFORE_RESULT = (
    "A card was scanned after the hand was complete. If the screen does not match the felt, give "
    "`rescan` and scan the hand again. If it does, keep the card apart and call the manager. "
    "Manager: `resume` burns the card{keep}."
)
CARD_WITHOUT_ROUND = (
    "A card was scanned with no round open. Put it with the discards and call the manager. "
    "Manager: `resume`, and the dealer opens a round before the next card."
)
SECOND_CUT_CARD = (
    "A second cutting card came out. Set it aside and call the manager. Manager: check the shoe, "
    "then `resume` or `cancel`. Round {round} is still the last."
)
WRONG_SET = (
    "The shoe's first card cannot be in it: {why}. Call the manager. Manager: `cancel`, and have "
    "the shoe started again under the right set."
)
SHOE_ERROR = "The shoe reports: {text}. Put it right at the shoe, and play goes on by itself."
SHOE_SILENT = "The shoe has said nothing for {seconds:g} seconds. Play goes on when it does."

PLAYER_NOTICE = "This round is paused while we look into something. Your bets are safe."
TABLE_NOTICE = "Play is paused while we look into something."


def place_in_words(side: Side, position: int) -> str:
    return f"{side.title()}'s card {position}"
