"""The YAML file that `skaa train` takes."""

import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import Field, ValidationError

from ros2_skaa.data.clips import AS_FILMED
from ros2_skaa.data.episodes import Meaning
from ros2_skaa.data.recorded_episodes import Labelling
from ros2_skaa.errors import InputError, describe_invalid
from ros2_skaa.folders import data_folder
from ros2_skaa.model.manifest import Architecture, Calibration, Decision, Sampling, Strict
from ros2_skaa.training.loop import LoopSettings


class SetSource(Strict):
    name: str
    labelling: Labelling
    share: float = Field(1.0, gt=0, description="of each batch, relative to the other sources")
    subjects: list[int | str] | None = Field(None, description="the people to use; default all")
    validation: list[int | str] = Field([], description="those of them to calibrate on")
    without: list[int | str] = Field([], description="people to leave out, for testing")
    looks: list[str] = Field([AS_FILMED], description="videos: how each is shown to the pose model")
    held: bool = Field(False, description="signals: also held, lowered, seated and walking")
    sentences: bool = Field(False, description="cmu: what people wrote, in place of the labels")
    domain: str = Field("recorded", description="names compete fully only within a domain")


class GeneratedSource(Strict):
    repeats: int = Field(0, ge=0, description="performances of each action of the lexicon")
    improvised: int = Field(0, ge=0, description="performances of nameless motion")
    idle: int = Field(0, ge=0, description="tracks of idling")
    share: float = Field(1.0, gt=0)
    drills: int = Field(0, ge=0, description="further performances of each signal, alarm and twin")
    twins: list[str] = Field([], description="actions that are easily taken for one of those")
    drills_share: float = Field(1.0, gt=0)


class Augmentation(Strict):
    mirror: float = Field(0.5, ge=0, le=1, description="probability")
    tempo: float = Field(0.25, ge=0, le=1, description="largest log of the change of speed")
    tilt: float = Field(8.0, ge=0, le=45, description="standard deviation, degrees")
    shape: float = Field(1.0, ge=0, le=3, description="strength of changes to the body's shape")
    noise: float = Field(0.01, ge=0, le=0.1, description="typical joint noise, metres")
    rough: float = Field(0.0, ge=0, le=1, description="probability of several centimetres of it")
    slow: float = Field(0.0, ge=0, le=1, description="probability of a camera at 5 to 9 Hz")
    drift: float = Field(0.008, ge=0, le=0.1, description="lasting joint error, metres a frame")
    hidden: float = Field(0.15, ge=0, le=1, description="probability that the legs are hidden")
    handless: float = Field(0.3, ge=0, le=1, description="probability that no hand is seen")
    hand_noise: float = Field(1.0, ge=0, le=5, description="strength of the landmarks' jitter")
    alarms_from: float = Field(0.0, ge=0, lt=1, description="share of an alarm that may be unknown")
    borrowed_past: float = Field(0.5, ge=0, le=1, description="of clips get another's as history")


class Losses(Strict):
    captions: float = Field(0.0, ge=0)
    listed: float = Field(0.0, ge=0, description="the default list against every domain's motion")
    paraphrases: float = Field(0.0, ge=0, description="draws together what people wrote of a clip")
    timing: float = Field(0.5, ge=0)
    keyframes: float = Field(0.5, ge=0, description="mutual_information head only")
    foreign_names: float = Field(0.1, gt=0, le=1, description="weight of other domains' names")


class Recipe(Strict):
    output: Path = Field(description="gets `model`, the checkpoint and the curves")
    start_from: Path | None = Field(None, description="a model folder whose weights to begin with")
    data_root: Path = Field(default_factory=data_folder)
    sets: list[SetSource] = Field([])
    more_sets: list[SetSource] = Field([], description="beside those of the recipe that it extends")
    generated: GeneratedSource | None = None
    leave_out: list[str] = Field([], description="words; no motion named with one is trained on")
    default_actions: list[str] | None = Field(None, description="default: every recorded class")
    signals: list[str] = Field([], description="names of gestures that can be told at any moment")
    alarms: list[str] = Field([], description="names that must not be missed, such as fall")
    hand_actions: list[str] = Field([], description="names that never start without a seen hand")
    architecture: Architecture = Architecture()
    sampling: Sampling = Sampling()
    calibration: Calibration = Field(Calibration(), description="validation refits two scales")
    background: bool = Field(False, description="store real motion, to set thresholds and teach by")
    forecast: bool = Field(False, description="also train the forecast of wrists and pelvis")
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
        return Recipe.model_validate(_fields_of(path))
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from error
    except ValidationError as error:
        raise InputError(f"{path}: {describe_invalid(error)}") from error


def _fields_of(path: Path) -> Any:
    """`extends` names a recipe beside this one, whose keys hold where this one is silent."""
    fields = yaml.safe_load(path.read_bytes())
    if isinstance(fields, dict) and "extends" in fields:
        return _merged(_fields_of(path.parent / str(fields.pop("extends"))), fields)
    return fields


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}
