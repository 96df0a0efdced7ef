"""The page that shows and labels a recording."""
