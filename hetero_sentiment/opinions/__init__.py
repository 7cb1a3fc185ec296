"""Text to mentions: what was said about what. docs/opinions.md describes the tagger."""
