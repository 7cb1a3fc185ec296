"""Costs, differences and changes: numbers in, numbers out."""
