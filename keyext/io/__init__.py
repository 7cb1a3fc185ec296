"""Documents in, from files and tables, and ranked phrases out."""
