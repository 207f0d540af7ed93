"""Every command, each with its rights, its refusals and its effect."""
