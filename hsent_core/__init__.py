"""What hsent and keyext share: the encoder, tables, files, downloads and errors."""
