"""The YAML file that `skaa train` takes."""

import os
import re
from pathlib import Path

import yaml
from pydantic import Field, ValidationError

from ros2_skaa.data.episodes import Meaning
from ros2_skaa.data.recorded_episodes import Labelling
from ros2_skaa.errors import InputError, describe_invalid
from ros2_skaa.model.manifest import Architecture, Calibration, Decision, Sampling, Strict
from ros2_skaa.training.loop import LoopSettings


class SetSource(Strict):
    name: str
    labelling: Labelling
    share: float = Field(1.0, gt=0, description="of each batch, relative to the other sources")
    subjects: list[int | str] | None = Field(None, description="the people to use; default all")
    validation: list[int | str] = Field([], description="those of them to calibrate on")
    domain: str = Field("recorded", description="names compete fully only within a domain")


class GeneratedSource(Strict):
    repeats: int = Field(0, ge=0, description="performances of each action of the lexicon")
    improvised: int = Field(0, ge=0, description="performances of nameless motion")
    idle: int = Field(0, ge=0, description="tracks of idling")
    share: float = Field(1.0, gt=0)


class Augmentation(Strict):
    mirror: float = Field(0.5, ge=0, le=1, description="probability")
    tempo: float = Field(0.25, ge=0, le=1, description="largest log of the change of speed")
    tilt: float = Field(8.0, ge=0, le=45, description="standard deviation, degrees")
    shape: float = Field(1.0, ge=0, le=3, description="strength of changes to the body's shape")
    noise: float = Field(0.01, ge=0, le=0.1, description="typical joint noise, metres")
    drift: float = Field(0.008, ge=0, le=0.1, description="lasting joint error, metres a frame")
    hidden: float = Field(0.15, ge=0, le=1, description="probability that the legs are hidden")
    borrowed_past: float = Field(0.5, ge=0, le=1, description="of clips get another's as history")


class Losses(Strict):
    captions: float = Field(0.0, ge=0)
    timing: float = Field(0.5, ge=0)
    keyframes: float = Field(0.5, ge=0, description="mutual_information head only")
    foreign_names: float = Field(0.1, gt=0, le=1, description="weight of other domains' names")


class Recipe(Strict):
    output: Path = Field(description="gets `model`, the checkpoint and the curves")
    data_root: Path = Field(
        default_factory=lambda: Path(os.environ.get("SKAA_DATA", "../shared/data"))
    )
    sets: list[SetSource] = Field([])
    generated: GeneratedSource | None = None
    leave_out: list[str] = Field([], description="words; no motion named with one is trained on")
    default_actions: list[str] | None = Field(None, description="default: every recorded class")
    architecture: Architecture = Architecture()
    sampling: Sampling = Sampling()
    calibration: Calibration = Field(Calibration(), description="validation refits two scales")
    level_words: bool = Field(False, description="see model/offsets.py; for large vocabularies")
    decision: Decision = Decision()
    augmentation: Augmentation = Augmentation()
    losses: Losses = Losses()
    batch: int = Field(256, ge=8, description="windows a step, over all processes")
    idle_share: float = Field(0.2, ge=0, lt=1, description="of each batch")
    loop: LoopSettings

    def is_left_out(self, meaning: Meaning) -> bool:
        """A word also matches its longer forms: "kick" leaves out "kicking"."""
        pattern = "|".join(rf"\b{re.escape(word.lower())}" for word in self.leave_out)
        return bool(pattern) and any(re.search(pattern, name) for name in meaning.names)


def read_recipe(path: Path) -> Recipe:
    try:
        return Recipe.model_validate(yaml.safe_load(path.read_bytes()))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from error
    except ValidationError as error:
        raise InputError(f"{path}: {describe_invalid(error)}") from error
