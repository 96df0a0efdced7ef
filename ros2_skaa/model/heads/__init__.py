"""Heads: an encoder's vector and a list of actions to one logit for each action."""
