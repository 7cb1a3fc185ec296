"""A trained model at work: predictions, explanations and updates."""
