"""The procedure of the game: rounds, shoes, where a card goes, and holds."""
