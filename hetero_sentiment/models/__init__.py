"""The text channels, the two networks and their calibration."""
