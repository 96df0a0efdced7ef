"""The protocols of the two papers, run from the YAML files in config/experiments."""
