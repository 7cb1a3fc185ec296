"""`hsent report`: one self-contained HTML page on a model and its reviews."""
