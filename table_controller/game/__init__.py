"""Baccarat as arithmetic: cards, the third-card rule, bets, roads and odds."""
