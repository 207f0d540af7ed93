"""The screens: dealer display, scoreboard and floor monitor."""
