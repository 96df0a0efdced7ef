"""A reader for each kind of skeleton file, and the conventions that they leave to users."""
