"""What is in this table? Any source as one table of reviews: roles, ratings, dates, identity and splits."""
