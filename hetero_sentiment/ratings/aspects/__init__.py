"""What reviews talk about, and what they say of it. docs/aspects.md describes the method."""
