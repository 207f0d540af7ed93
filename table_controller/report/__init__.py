"""Reports on a period of play. They use only events, so a journal's and the floor's agree."""
