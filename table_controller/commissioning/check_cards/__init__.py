"""`check-cards`: counts a set of cards before it goes into play."""
