"""What staff and players are told when the table is held.

A card is named only once bets have closed on it: see `Table.withheld_from`.
"""

from table_controller.game.drawing import Side

PLAYER_NOTICE = "This round is paused while we look into something. Your bets are safe."
TABLE_NOTICE = "Play is paused while we look into something."

OVERDRAW = (
    "A card was scanned after the hand was complete. Keep it apart and call the manager. "
    "Manager: if the screen matches the felt, `resume` burns the card{keep}. If not, {remedy}."
)
OR_KEEP = " and `resume keep` makes it the next round's first"
REMEDY_AFTER_RESULT = "`void {round}` overturns the result first"
REMEDY_BEFORE_RESULT = "`resume` and have the hand rescanned, or `cancel`"
UNDERDRAW = (
    "The hand is not finished: {owed} is still owed a card. Leave the cards where they are and "
    "call the manager. Manager: `resume` to have it scanned, `enter CARD` to type it, or `cancel`."
)
CARD_TIMEOUT = (
    "No card for {owed} in {seconds:g} seconds: a scan may have been missed. Give `rescan` and "
    "scan the round's cards again from the first, or call the manager to `enter CARD`, `resume` "
    "or `cancel`."
)
EARLY_CARD = (
    "A card was scanned while bets were open. Call the manager. Manager: `resume` closes the "
    "bets at once, and the card is scanned again in its turn; `cancel` returns the stakes."
)
CARD_WITHOUT_ROUND = (
    "A card was scanned with no round open. Put it with the discards and call the manager. "
    "Manager: `resume`, and the dealer opens a round before the next card."
)
CARD_AFTER_LAST_HAND = (
    "A card was scanned after the last hand of the shoe. Stop dealing and call the manager. "
    "Manager: `resume`, and the dealer {next_step}."
)
SHUFFLE = "shuffles and gives `shoe`"
CHANGE_CARDS = "changes the cards and gives `shoe new-cards`"
DEFECTIVE_BARCODE = (
    "This card's barcode will not read. Show it to the manager. Manager: `enter CARD` types it, "
    "and the cards are changed after this hand; `resume` if it was a false alarm."
)
IMPOSSIBLE_CARD = (
    "{card} cannot be in this shoe: {why}. Keep it apart and call the manager. The cards must be "
    "changed. Manager: `cancel`, or finish the hand with `enter CARD` or `resume`."
)
SECOND_CUT_CARD = (
    "A second cutting card came out. Set it aside and call the manager. Manager: check the shoe, "
    "then `resume` or `cancel`. Round {round} is still the last."
)
MISPLACED_CARD = (
    "A card was read at {actual}, but {expected}. Leave the cards where they are and call the "
    "manager. Manager: `resume` to have it read in its place, `enter CARD`, or `cancel`."
)
DEVICE_DISAGREES = (
    "The shoe says {theirs}, but {ours}. Leave the cards where they are and call the manager. "
    "Manager: compare screen and felt. `resume` goes on with the cards on the screen, `undo` and "
    "`enter CARD` correct them, `cancel` returns the stakes."
)
SHOE_ERROR = "The shoe reports: {text}. Put it right at the shoe, and play goes on by itself."
SHOE_SILENT = "The shoe has said nothing for {seconds:g} seconds. Play goes on when it does."
FRAME_LOST = (
    "A message from the shoe was lost. Finish no more than this hand, and call the manager. "
    "Manager: compare screen and felt, then `resume`, `enter CARD` or `cancel`."
)
DEVICE_LOST = (
    "The link to {device} dropped, so a card may have been missed. Check its cable. "
    "When it is back,"
)
RESTARTED = "The controller restarted during this round, so a card may have been missed. Now"
MANUAL = "The manager is wanted: the table was paused by {by}. Manager: `resume` when all is well."


def place(side: Side, position: int) -> str:
    return f"{side.title()}'s card {position}"


def after_outage(electronic_shoe: bool, too_early_for_cards: bool) -> str:
    rescan = "and scan the round's cards again from the first"
    if electronic_shoe:
        rescan = "to go on with this hand from what the shoe has reported"
    elif too_early_for_cards:
        rescan = "and, once bets have closed, scan the round's cards from the first"
    return f"give `rescan` {rescan}, or call the manager to `resume` or `cancel`."
