"""Text to numbers: vectors, n-grams, and out-of-fold scores of the rating."""
