"""`faces`: teaches the felt camera a deck, and tries it on pictures."""
