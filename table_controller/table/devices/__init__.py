"""What the table makes of its readers' words, and of their silence."""
