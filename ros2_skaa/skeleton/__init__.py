"""Joint layouts, conversion between them, and the types that hold recordings."""
