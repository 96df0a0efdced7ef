"""One cell of a table: its data, network and schedule, where it runs, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import ConfigDict, Field, PositiveInt

from ros2_skaa.model.manifest import Strict

Ratio = Annotated[float, Field(gt=0, le=1)]


class Data(Strict):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    set: str = Field(description="a folder under the data root, or ntu60 or ntu120")
    path: str = Field("ntu", description="NTU only: its folder, .pkl or .npz under the data root")
    layout: str = "body15"
    partition: str = Field("xsub", description="xsub; NTU: xview, xset; JHMDB: 1, 2, 3")
    people: Literal[1, 2] = 1
    development_fold: int | None = Field(
        None,
        ge=1,
        le=3,
        description="test on this third of the training side, and train on the rest",
    )


class Augmentation(Strict):
    crop: float = Field(0, ge=0, lt=0.5, description="most of a clip to lose at each end")
    turn: float = Field(0, ge=0, le=180, description="degrees about the vertical; 2D: in the image")
    scale: float = Field(0, ge=0, lt=1, description="most change of size along each axis")
    noise: float = Field(0, ge=0, description="standard deviation of a fixed offset of each joint")
    mirror: bool = False


class Schedule(Strict):
    epochs: PositiveInt
    batch_size: int = Field(ge=2, description="the total over all processes")
    learning_rate: float = Field(gt=0)
    min_learning_rate: float = Field(0, ge=0)
    weight_decay: float = Field(0, ge=0)
    decay: Literal["cosine", "plateau"] = "cosine"
    warmup_epochs: int = Field(0, ge=0)


class ClipCell(Strict):
    """What the protocols on trimmed clips share."""

    seed: int = Field(0, ge=0)
    data: Data
    frames: int = Field(ge=4, le=512, description="what a clip or its prefix is resized to")
    normalise: Literal["centre", "body_frame"] = "centre"
    augmentation: Augmentation = Augmentation()
    encoder: str = Field(description="kinetic_cnn, gcn_transformer, st_gcn, or FILE.py:Class")
    encoder_options: dict[str, Any] = Field(default_factory=dict)
    schedule: Schedule


class Offline(ClipCell):
    protocol: Literal["offline"]
    label_smoothing: float = Field(0, ge=0, lt=1)


class ZeroShot(ClipCell):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    protocol: Literal["zero_shot"]
    unseen: str = Field(description="1, 2, 3 or development; NTU: 1, 2, 3 or, of 60, synse")
    ratios: tuple[Ratio, ...] = Field((0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9), min_length=1)
    model_per_ratio: bool = False
    validation_classes: int = Field(0, ge=0, description="seen classes that choose the checkpoint")
    text_model: str = "sentence-transformers/all-mpnet-base-v2"
    scorer: tuple[PositiveInt, ...] = Field((1024, 512), min_length=1)
    negatives: PositiveInt = Field(1, description="mismatched pairs for each matched one")
    keyframes: int = Field(15, ge=1)
    keyframe_weight: float = Field(0.5, ge=0)
    keyframe_margin: float = Field(0.1, ge=0)
    pretraining: Schedule | None = Field(
        None, description="SMIE: first train the encoder to classify seen classes, then freeze it"
    )


class Online(Strict):
    protocol: Literal["online"]
    seed: int = Field(0, ge=0)
    data: Data
    training: dict[str, Any] = Field(description="a `skaa train` recipe, without output and sets")


Cell = Offline | Online | ZeroShot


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
