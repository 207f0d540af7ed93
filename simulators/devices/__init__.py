"""Simulated scanners and shoes that speak the real wire formats on real ports."""
