"""The player's side: bets on live tables with play money. Start at `client/book.py`."""
