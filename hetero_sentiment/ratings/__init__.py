"""What would they give it? Reviews to a model, and a model to predictions."""
