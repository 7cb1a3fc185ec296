"""What hsent and keyext share: the encoder, tables, files, downloads and errors."""

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
