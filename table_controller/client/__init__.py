"""All that follows tables: the consumer, the betting window, stakes and the book of bets."""
