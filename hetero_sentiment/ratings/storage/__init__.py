"""A trained model as a folder, and back."""
