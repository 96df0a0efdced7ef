"""Encoders: a window of joints in the body frame to one vector."""
