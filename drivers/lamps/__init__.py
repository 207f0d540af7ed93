"""Boards that switch lamps. They know outputs by number, and nothing of what a lamp means."""
