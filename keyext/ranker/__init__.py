"""The fitted scorer of phrases: its features, network, training and stored formats."""
