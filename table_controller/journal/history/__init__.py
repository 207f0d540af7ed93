"""`history`: finds rounds in a journal, and tells their stories."""
