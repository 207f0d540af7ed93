"""A simulated camera, and labelled frames to measure the card reader with."""
