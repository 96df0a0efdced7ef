"""Cameras and recordings. Each source yields `Capture`s."""
