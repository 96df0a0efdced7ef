"""The script language: drawing one reading of a script, and parsing it into clauses.

docs/generated-motion.md describes the language.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np

from ros2_skaa.data.generated import channels as ch
from ros2_skaa.data.generated.hand_shapes import SHAPES
from ros2_skaa.data.generated.places import FOOT_PLACES, HAND_PLACES
from ros2_skaa.data.generated.postures import FALLS, GAITS, POSTURES
from ros2_skaa.errors import InputError

Item = TypeVar("Item")

HANDS = {"R": (ch.RIGHT,), "L": (ch.LEFT,), "B": (ch.RIGHT, ch.LEFT)}
FEET = {f"{letter}F": sides for letter, sides in HANDS.items()}
ANGLES = {
    "bend": ch.BEND,
    "lean": ch.LEAN,
    "twist": ch.TWIST,
    "nod": ch.NOD,
    "tilt": ch.TILT,
    "look": ch.LOOK,
}
HEIGHTS = {"shrug": ch.SHRUG, "crouch": ch.CROUCH, "toes": ch.TOES}
WHOLE_BODY = {*POSTURES, *GAITS, "fall", "jump", "turn", "glide", "wheel"}
PACES = {"!!": 0.42, "!": 0.65, "slow": 1.7}
_SUBJECTS = {*HANDS, *FEET, *ANGLES, *HEIGHTS, *WHOLE_BODY, "hips", "hold", "rest", "stay"}
_SEATABLE = {*HANDS, *ANGLES, "shrug", "hold", "rest", "stay"}
_TURNING = {"lean", "twist", "tilt", "look", "turn", *GAITS}  # their amount is to the right
_FLAGS = {"alt", "straight", "outward", "elbow", "spot"}
_HAND_MOTIONS = ("flap", "wag", "twirl", "curl")
_TARGETS = {
    **dict.fromkeys(HANDS, (*HAND_PLACES, "rest")),
    **dict.fromkeys(FEET, (*FOOT_PLACES, "down")),
    "fall": tuple(FALLS),
}
# Letter -> index into Clause.offset, and sign.
_DIRECTIONS = {
    "f": (0, 1),
    "b": (0, -1),
    "o": (1, 1),
    "i": (1, -1),
    "u": (2, 1),
    "d": (2, -1),
    "r": (3, 1),
    "l": (3, -1),
}
_PHRASE = r"\(([^)]*)\)x(\d+)|([^;( ][^;(]*)"
_NUMBER = r"-?\d+(?:\.\d+)?"


@dataclass(frozen=True)
class Look:
    """What a clause says of the hand itself."""

    shape: str = ""
    aims: tuple[tuple[str, str], ...] = ()  # such as ("palm", "fd"): it faces forward and down
    motion: str = ""

    @property
    def is_set(self) -> bool:
        return bool(self.shape or self.aims)


@dataclass(frozen=True)
class Clause:
    subject: str
    target: str = ""
    amount: float | None = None
    offset: tuple[float, ...] = (0, 0, 0, 0)  # centimetres forward, outward, up and to the right
    axes: str = ""  # of the swing: one letter for a line, two for a circle
    swing: float = 0
    count: int = 0
    pace: float = 1.0
    flags: frozenset[str] = frozenset()
    look: Look = Look()

    @cached_property
    def sided(self) -> bool:
        """Whether its mirror image is a different action."""
        turns = self.subject in _TURNING
        one_limb = self.subject in ("R", "L", "RF", "LF")
        return (
            one_limb
            or bool(self.offset[3] or (turns and self.amount))
            or self.target == "sideways"
            or self.subject == "wheel"
        )

    @property
    def repeats(self) -> bool:
        return bool(self.swing or self.look.motion)

    def mirror_image(self) -> "Clause":
        other = {"R": "L", "L": "R", "RF": "LF", "LF": "RF"}.get(self.subject, self.subject)
        amount = -self.amount if self.amount and self.subject in _TURNING else self.amount
        offset = (*self.offset[:3], -self.offset[3])
        return replace(self, subject=other, amount=amount, offset=offset)

    def offset_for(self, side: int) -> np.ndarray:
        """In metres, along that limb's own axes."""
        forward, outward, up, right = self.offset
        return np.array([forward, outward - right * ch.LEFTWARD[side], up]) / 100


Step = tuple[Clause, ...]


@dataclass(frozen=True)
class Phrase:
    """Steps in sequence, done `times` times over."""

    steps: tuple[Step, ...]
    times: int = 1


@dataclass(frozen=True)
class Reading:
    """A script with all its choices made."""

    setup: Step  # already done when the scene opens
    lead_in: tuple[Phrase, ...]  # seen, but not part of the action: the walk before a trip
    phrases: tuple[Phrase, ...]

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        return tuple(clause for phrase in self.phrases for step in phrase.steps for clause in step)

    @cached_property
    def posture(self) -> str | None:
        """The one that it starts in. None: standing or seated."""
        for clause in self.setup:
            if clause.subject in POSTURES:
                return clause.subject
        seatable = all(
            clause.subject in _SEATABLE
            and clause.target not in ("floor", "back", "down", "lumbar")
            and not (clause.subject == "bend" and (clause.amount or 0) > 25)
            for clause in self.setup + self.clauses
        )
        return None if seatable else "stand"

    def mirror_image(self) -> "Reading":
        """For a performer who goes on to other actions, and so cannot be mirrored whole."""

        def mirrored(step: Step) -> Step:
            return tuple(clause.mirror_image() for clause in step)

        lead_in, phrases = (
            tuple(Phrase(tuple(map(mirrored, each.steps)), each.times) for each in part)
            for part in (self.lead_in, self.phrases)
        )
        return Reading(mirrored(self.setup), lead_in, phrases)


def pick(options: Sequence[Item] | np.ndarray, rng: np.random.Generator) -> Item:
    return options[int(rng.random() * len(options))]


def read(script: str, rng: np.random.Generator) -> Reading:
    """Make the script's choices."""
    setup: Step = ()
    if script.startswith("@"):
        opening, _, script = script[1:].partition(";")
        setup = _step(opening, rng)
    lead_in, _, action = script.rpartition(">")
    return Reading(setup, _phrases(lead_in, rng), _phrases(action, rng))


def _phrases(text: str, rng: np.random.Generator) -> tuple[Phrase, ...]:
    phrases = []
    for group, times, single in re.findall(_PHRASE, text):
        if steps := tuple(
            filter(None, (_step(step, rng) for step in (group or single).split(";")))
        ):
            phrases.append(Phrase(steps, scatter_count(int(times or 1), rng)))
    return tuple(phrases)


def scatter_count(count: int, rng: np.random.Generator) -> int:
    """Once stays once, and several stay several."""
    return count if count < 2 else max(2, round(count * rng.uniform(0.65, 1.35)))


def _step(text: str, rng: np.random.Generator) -> Step:
    clauses = []
    for clause in map(str.strip, text.split(",")):
        if clause.startswith("?") and rng.random() < 0.5:
            continue
        words = clause.lstrip("?").split()
        chosen = (pick(word.split("/"), rng) if "/" in word else word for word in words)
        clauses.append(parse_clause(" ".join(chosen)))
    return tuple(clauses)


@lru_cache(maxsize=16384)
def parse_clause(text: str) -> Clause:
    subject, *words = text.split(" ")
    if subject not in _SUBJECTS:
        raise InputError(f"{text!r} does not start with a body part or a movement")
    fields: dict[str, Any] = {}
    offset, look = [0.0] * 4, Look()
    for word in words:
        if word in _TARGETS.get(subject, ()):
            fields["target"] = word
        elif subject in HANDS and word in SHAPES:
            look = replace(look, shape=word)
        elif subject in HANDS and word in _HAND_MOTIONS:
            look = replace(look, motion=word)
        elif subject in HANDS and (aim := re.fullmatch(r"(palm|fingers|thumb)=([fboiud]+)", word)):
            look = replace(look, aims=(*look.aims, (aim[1], aim[2])))
        elif word in PACES:
            fields["pace"] = PACES[word]
        elif re.fullmatch(_NUMBER, word):
            fields["amount"] = float(word)
        elif match := re.fullmatch(r"([fboiudrl])(\d+)", word):
            axis, sign = _DIRECTIONS[match[1]]
            offset[axis] += sign * float(match[2])
        elif match := re.fullmatch(r"~([fous]{0,2})(\d+)", word):
            fields["axes"], fields["swing"] = match[1], float(match[2])
        elif re.fullmatch(r"x\d+", word):
            fields["count"] = int(word[1:])
        elif word not in _FLAGS:
            raise InputError(f"unknown word {word!r} in {text!r}")
    if fields.get("swing") and bool(fields["axes"]) != (subject in {*HANDS, *FEET, "hips"}):
        raise InputError(f"in {text!r}: a swing has axes for hands, feet and hips, and only then")
    flags = frozenset(_FLAGS & set(words))
    return Clause(subject, offset=tuple(offset), flags=flags, look=look, **fields)
