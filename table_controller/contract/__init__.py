"""What crosses the table's boundary: its inputs, rules, events, documents and requests."""
