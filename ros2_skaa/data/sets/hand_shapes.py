"""Real hands in 2D, each named by its shape."""

import csv
from pathlib import Path

import numpy as np

CREDIT = "Findelair; Takahashi and Kiselov; emrecandir9"
TERMS = "MIT and Apache 2.0"
_NOT_SHIPPED = "hagrid"


def read(folder: Path, shipped: bool = True) -> dict[str, np.ndarray]:
    """[N, 21, 2] for each shape: the hands that weights may be trained on, or else the others."""
    with (folder / "hands.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    with np.load(folder / "hand_shapes.npz") as arrays:
        points = arrays["points"].astype(float)
    wanted = np.array([(row["source"] != _NOT_SHIPPED) == shipped for row in rows])
    shapes = np.array([row["shape"] for row in rows])
    return {str(name): points[wanted & (shapes == name)] for name in np.unique(shapes[wanted])}
