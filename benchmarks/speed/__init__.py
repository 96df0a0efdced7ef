"""The speed benchmarks. `scripts/benchmark` runs them."""
