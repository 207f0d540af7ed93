"""Sends trouble to the manager, through Apprise."""
