"""`history`: finds rounds in a journal, and shows what happened in each."""
