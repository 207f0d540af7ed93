"""Reports on a period of play, from events alone, so that a journal and the floor agree."""
