"""The `hsent` and `keyext` commands. Each parses its options, calls the library and prints."""
