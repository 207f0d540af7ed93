"""Driver `keyboard`: scanners that type their codes."""
