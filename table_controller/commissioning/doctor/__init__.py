"""`doctor`: checks a table's setup, and suggests a fix for each problem."""
