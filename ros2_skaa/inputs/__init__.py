"""Where `formats` and `camera` meet: any input, of skeletons or of pixels, as frames."""
