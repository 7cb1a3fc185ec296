"""From a table of reviews to a trained model."""
