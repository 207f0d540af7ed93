"""Scan logs: every input as a line of text, and replaying such lines."""
