"""Generated performances: of one action, of several in turn, of none, and of a nameless one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.generated import hands as generated_hands
from ros2_skaa.data.generated.hand_shapes import Shapes, nominal_shapes
from ros2_skaa.data.generated.improvisation import random_fidget, random_script
from ros2_skaa.data.generated.lexicon import Entry, entry_named, has_entry
from ros2_skaa.data.generated.notation import Clause, Reading, pick, read
from ros2_skaa.data.generated.performer import Performer
from ros2_skaa.data.generated.wording import describe_reading
from ros2_skaa.skeleton.recording import Label, Track

_SEATED_SHARE, _LEFT_SHARE = 0.2, 0.25
_IN_PART_SHARE = 0.5
_IDLE_POSTURES = ("stand",) * 12 + ("sit",) * 5 + ("lie", "bed", "curl", "prone", "floorsit")


@dataclass(frozen=True)
class Performance:
    track: Track
    start: float  # the first movement
    end: float  # the end of the action proper, before the body relaxes
    side: str | None  # the side that leads, or None if the action has none
    description: str
    idle_until: float  # `start`, unless something else leads up to it, as a walk does to a trip


def perform(
    entry: Entry,
    rng: np.random.Generator,
    rate: float = 15.0,
    shapes: Shapes | None = None,
    in_part: float = 0.0,
) -> Performance:
    """One to three seconds of stillness, the action, and one to two seconds after it.

    Given `shapes`, here and below, the figure has hands. `in_part` is the chance that the
    description tells of one limb only, which stays true whatever the others do.
    """
    reading, posture, mirrored = _cast(entry, rng)
    is_partial = in_part > 0 and rng.random() < in_part
    description = describe_reading(reading, posture, mirrored, rng, is_partial)
    performer = Performer(rng, posture, mirrored)
    if rng.random() < (0.55 if posture == "sit" else 0.08 if reading.posture else 0.22):
        # Hands that rest where the action takes them would have nothing to do.
        performer.vary_rest(avoiding={clause.target for clause in reading.clauses})
    performer.set_up(reading.setup, unseen=True)
    performer.now = idle_until = rng.uniform(1, 3)
    start, end = performer.act(reading)
    track = performer.track(max(performer.now, end + rng.uniform(1.1, 2)), rate, shapes)
    sided = entry.side or any(clause.sided for clause in reading.clauses)
    side = ("left" if mirrored else "right") if sided else None
    return Performance(track, start, end, side, description, idle_until)


def describe(entry: Entry, rng: np.random.Generator) -> str:
    """What `perform` would say, given a generator in the same state."""
    return describe_reading(*_cast(entry, rng), rng)


def improvise(
    rng: np.random.Generator, rate: float = 15.0, shapes: Shapes | None = None
) -> Performance:
    """A random composition of movements, known only by its description."""
    return perform(Entry((), (random_script(rng),)), rng, rate, shapes, _IN_PART_SHARE)


def idle(
    rng: np.random.Generator, seconds: float, rate: float = 15.0, shapes: Shapes | None = None
) -> Track:
    """Someone standing, seated or lying, who sways, shifts their weight and fidgets."""
    performer = Performer(rng, pick(_IDLE_POSTURES, rng), mirrored=rng.random() < 0.5)
    if rng.random() < 0.5:
        performer.vary_rest(avoiding=set())
    calm = rng.uniform(0.3, 5)
    performer.now = rng.exponential(calm)
    while performer.now < seconds:
        performer.act(read(random_fidget(performer.posture, rng), rng))
        performer.now += rng.exponential(calm)
    return performer.track(seconds, rate, shapes)


def perform_in_turn(
    actions: Sequence[str | float],
    seed: int = 0,
    rate: float = 30.0,
    heading: float | None = None,
    hands: bool = False,
) -> Clip:
    """One person does the named actions in order, each in a usual way.

    A number is that many idle seconds. The scene has a second of idle at each end, unless it
    starts or ends with a number. `heading` is in degrees from the x axis, and random by default.
    """
    rng = np.random.default_rng(seed)
    entries = [entry_named(action) for action in actions if isinstance(action, str)]
    opening = _fitting(entries[0], "stand", rng).posture if entries else None
    performer = Performer(rng, opening or "stand", heading=heading)
    performer.now = float(bool(actions) and isinstance(actions[0], str))
    labels = []
    for action in actions:
        if not isinstance(action, str):
            performer.now += action
            continue
        entry = entry_named(action)
        reading = _fitting(entry, performer.posture, rng)
        if entry.side == "left":
            reading = reading.mirror_image()
        if not _starts_in(reading, performer.posture):
            performer.set_up((Clause(reading.posture or "stand"),), unseen=False)
        performer.set_up(reading.setup, unseen=False)
        labels.append(Label(*performer.act(reading), action))
    seconds = performer.now + (not actions or isinstance(actions[-1], str))
    name = f"generated-{seed}"
    track = performer.track(seconds, rate, nominal_shapes() if hands else None)
    return Clip(name, name, (track,), tuple(labels))


def add_hands(
    track: Track, rng: np.random.Generator, shapes: Shapes | None = None, names: Sequence[str] = ()
) -> Track:
    """A recorded `body15` track with everyday hands, which are missing where an arm joint is.

    If the track is one action, give its `names`: a raised hand then looks as the lexicon says
    it does, so that a recorded stop has an open palm and a punch a fist.
    """
    shapes, body = shapes or nominal_shapes(), track.joints
    hands = generated_hands.scripted(track.stamps, [], shapes, rng)
    if entry := next((entry_named(name) for name in names if has_entry(name)), None):
        clauses = _fitting(entry, "stand", rng).clauses
        if look := next((clause.look for clause in clauses if clause.look.is_set), None):
            hands = generated_hands.raised(body, hands, generated_hands.draw(look, shapes, rng))
    return Track(track.stamps, generated_hands.attached(body, hands, rng))


def _cast(entry: Entry, rng: np.random.Generator) -> tuple[Reading, str, bool]:
    """Choose how an entry is done: the reading, the starting posture, and whether mirrored."""
    reading = read(pick(entry.scripts, rng), rng)
    posture = reading.posture or ("sit" if rng.random() < _SEATED_SHARE else "stand")
    one_limb = any(clause.subject in ("R", "RF") for clause in reading.clauses)
    left = rng.random() < (_LEFT_SHARE if one_limb else 0.5)
    return reading, posture, entry.side == "left" if entry.side else left


def _fitting(entry: Entry, posture: str, rng: np.random.Generator) -> Reading:
    """A reading that starts in the posture, if the entry has one, and has no unlabelled part."""
    readings = [replace(read(script, rng), lead_in=()) for script in entry.scripts[: entry.usual]]
    return pick([each for each in readings if _starts_in(each, posture)] or readings, rng)


def _starts_in(reading: Reading, posture: str) -> bool:
    return posture in ((reading.posture,) if reading.posture else ("stand", "sit"))
