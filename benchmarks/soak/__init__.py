"""Real controllers, dealt to through ptys and bet on through `BettingWindow`, while all fails."""
