"""Fitting the network of a ranker to labelled documents."""
