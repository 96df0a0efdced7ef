"""Networks, text embedding, and the model folder with its backends."""
