"""The soak's own drawing rule, to check the table's against."""

DECK = [rank + suit for rank in "A23456789TJQK" for suit in "SHDC"]
# Banker's total -> the values of Player's third card on which it draws.
BANKER_DRAWS = {3: "012345679", 4: "234567", 5: "4567", 6: "67", 7: ""}


def total(cards):
    return sum("_A23456789".find(card[0]) for card in cards if card[0] not in "TJQK") % 10


def draw_hand(shoe):
    """The cards in the order they are scanned, and the result that they make."""
    cards = [shoe.pop() for _ in range(4)]
    player, banker = cards[0::2], cards[1::2]
    if max(total(player), total(banker)) < 8:
        draws = total(banker) <= 5
        if total(player) <= 5:
            player.append(shoe.pop())
            draws = str(total(player[2:])) in BANKER_DRAWS.get(total(banker), "0123456789")
        if draws:
            banker.append(shoe.pop())
    lead = total(player) - total(banker)
    winner = "player" if lead > 0 else "banker" if lead < 0 else "tie"
    return cards + player[2:] + banker[2:], (player, banker, winner)
