"""What does this text say? Text to mentions. docs/opinions.md describes the tagger."""

LANGUAGES = ("en", "de", "es", "fr", "nl", "pt")
"""Those that a shipped tagger reads."""
