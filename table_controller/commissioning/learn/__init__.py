"""`learn`: makes a code table from a deck that is scanned card by card."""
