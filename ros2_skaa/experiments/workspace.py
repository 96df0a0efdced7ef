"""What a cell is given to run in, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from ros2_skaa.model.manifest import Strict


@dataclass(frozen=True)
class Workspace:
    data_root: Path
    output: Path
    config_folder: Path = Path()
    device: Literal["auto", "cpu", "cuda"] = "auto"

    @property
    def cache(self) -> Path:
        return self.output / "cache"


class Outcome(Strict):
    classes: list[str]
    figures: dict[str, float]  # by column; a column named by a number is an observation ratio
    confusion: list[list[int]]  # [true, predicted] counts
    cpu_seconds: float = 0.0


def confusion_of(truth: np.ndarray, predicted: np.ndarray, classes: int) -> list[list[int]]:
    counts = np.bincount(truth * classes + predicted, minlength=classes**2)
    return counts.reshape(classes, classes).tolist()


def percent_right(truth: np.ndarray, predicted: np.ndarray) -> float:
    return float(100 * np.mean(truth == predicted))
