"""The rating models, one family a file."""

PARTS = ("graph", "text", "ngrams", "dates")
"""What a model can be trained without."""
PRESETS = {
    "fast": "rated:Rated",
    "best": "rated:Rated",
    "paper": "gnnlm:Gnnlm",
    "gnnlm": "gnnlm:TunedGnnlm",
    "ma-bert": "ma_bert:MaBert",
}
"""Each preset's class. It is named as text, so that `--help` imports no torch."""
