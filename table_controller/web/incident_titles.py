"""For the kinds of incident whose own name would puzzle a reader. Pages get it with their news."""

INCIDENT_TITLES = {
    "manual": "Paused for the manager",
    "takeover": "Round left by the former PC",
    "close_unheard": "Bets closed unheard",
    "stalled": "Scans were held up",
}
