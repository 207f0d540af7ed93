"""`doctor`: checks all that a table needs, and says how to mend what is missing."""
