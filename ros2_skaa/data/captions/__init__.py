"""Text for training: captions computed from the joints, and wordings of names."""
