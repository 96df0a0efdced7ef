"""Data sets, splits, generated motion and captions."""
