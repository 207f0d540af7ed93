"""Reads the faces of the cards that lie on the felt, knowing nothing of scans or baccarat."""
