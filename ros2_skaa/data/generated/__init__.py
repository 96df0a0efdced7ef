"""Generated motion: a jointed figure, the scripts that drive it, and a lexicon of actions."""
