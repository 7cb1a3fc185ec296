"""The review heterograph, its sampling and its SAGE layers. No other package imports DGL."""
