"""A simulated felt, with cards of our own drawing, as a camera above it would see them."""
