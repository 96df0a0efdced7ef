"""Whole-body postures, the ways between them, and gaits. Lengths are centimetres."""

import heapq
from dataclasses import dataclass
from functools import cache

Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Posture:
    pelvis: Vector  # from the spot where the figure stood
    words: str  # how one gets into it
    state: str  # how one is while in it
    feet: tuple[Vector, Vector] = ((0, 0, 0), (0, 0, 0))  # left and right; outward is positive
    hands: str = "hang"
    stoop: float = 0
    turned: Vector = (0, 0, 0)  # pitch, roll, spin
    knees: float = 8  # swivel
    legs_free: bool = False  # in the air, in line with the body
    raised: float = 0  # height of what it lies on


def _both(forward: float, outward: float = 0, up: float = 0) -> tuple[Vector, Vector]:
    return (forward, outward, up), (forward, outward, up)


_BEHIND, _SUPINE = _both(-72), (-90, 0, 0)
_LIE = "lie down on the back|lie back flat"
POSTURES = {
    "stand": Posture((0, 0, 90.5), "stand up|rise to the feet|get up to standing", "standing"),
    "sit": Posture(
        (-39, 0, 53), "sit down|come to a seated position|take a seat", "seated", hands="lap"
    ),
    "squat": Posture(
        (-20, 0, 39),
        "squat down low|bend the knees deeply|crouch down",
        "squatting",
        hands="knee",
        stoop=35,
        knees=20,
    ),
    "halfkneel": Posture(
        (-35, 0, 49),
        "go down on one knee|kneel on one knee",
        "on one knee",
        ((3, 0, 0), (-72, 0, 0)),
        stoop=6,
    ),
    "kneel": Posture((-37, 0, 48), "kneel upright|go onto both knees", "kneeling", _BEHIND),
    "heels": Posture(
        (-60, 0, 27), "sit back on the heels|kneel low", "kneeling low", _BEHIND, "lap", 8
    ),
    "fours": Posture(
        (-37, 0, 48), "get on hands and knees|go on all fours", "on all fours", _BEHIND, "floor", 84
    ),
    "plank": Posture(
        (6, 0, 37),
        "hold the body straight on hands and toes|go into a plank",
        "in a plank",
        _BEHIND,
        "floor",
        0,
        (71, 0, 0),
    ),
    "lowplank": Posture(
        (10, 0, 19),
        "lower the chest close to the floor",
        "just above the floor",
        _BEHIND,
        "floor",
        0,
        (84, 0, 0),
    ),
    "pike": Posture(
        (-25, 0, 75),
        "lift the hips high on hands and feet",
        "on hands and feet",
        _BEHIND,
        "floor",
        95,
        (35, 0, 0),
    ),
    "prone": Posture(
        (10, 0, 11),
        "lie face down|lie down on the stomach",
        "lying face down",
        _BEHIND,
        "rack",
        0,
        (89, 0, 0),
    ),
    "floorsit": Posture(
        (-52, 0, 12),
        "sit on the floor|sit on the ground with the knees up",
        "sitting on the floor",
        _both(8),
        "knee",
        8,
        knees=15,
    ),
    "longsit": Posture(
        (-52, 0, 12),
        "sit on the floor with straight legs",
        "sitting with the legs out",
        _both(30),
        "lap",
    ),
    "crosslegged": Posture(
        (-35, 0, 13),
        "sit cross-legged on the floor",
        "sitting cross-legged",
        ((-3, -20, 0), (-12, -20, 0)),
        "knee",
        8,
        knees=62,
    ),
    "lie": Posture((-55, 0, 11), _LIE, "lying on the back", _both(26, 3), turned=_SUPINE),
    "hook": Posture(
        (-55, 0, 11),
        "lie on the back with the knees bent",
        "lying with the knees bent",
        _both(-3),
        turned=_SUPINE,
    ),
    "bridge": Posture(
        (-53, 0, 35),
        "lift the hips off the floor",
        "with the hips raised",
        _both(-3),
        turned=(-118, 0, 0),
    ),
    "curl": Posture(
        (-55, 0, 17),
        "lie on one side|curl up on the side",
        "lying on one side",
        ((5, -14, 10), (8, 6, 0)),
        "guard",
        18,
        (-86, 0, -80),
    ),
    "flank": Posture(
        (-5, -55, 17),
        "lie down sideways",
        "lying on one side",
        ((-22, -2, 6), (-8, -22, 0)),
        "palm",
        18,
        (0, 82, 0),
    ),
    "bed": Posture(
        (-60, 0, 11),
        "lie back on a bed|lie down on a bed",
        "lying on a bed",
        _both(20, 2),
        turned=(-85, 0, 0),
        raised=44,
    ),
    "handstand": Posture(
        (50, 0, 103),
        "kick up into a handstand|go upside down on the hands",
        "upside down",
        hands="floor",
        turned=(174, 0, 0),
        legs_free=True,
    ),
}

# Postures that one movement joins: its seconds, and the extra bend of the torso on the way.
CHANGES: dict[tuple[str, str], tuple[float, float]] = {
    ("stand", "sit"): (1.45, 33),
    ("stand", "squat"): (1.15, 8),
    ("stand", "halfkneel"): (1.3, 18),
    ("halfkneel", "kneel"): (0.9, 10),
    ("kneel", "heels"): (1.0, 12),
    ("kneel", "fours"): (0.9, 0),
    ("heels", "fours"): (1.0, 0),
    ("squat", "fours"): (1.0, 0),
    ("squat", "plank"): (1.1, 25),
    ("fours", "plank"): (0.9, 0),
    ("fours", "prone"): (1.3, 0),
    ("fours", "pike"): (1.1, 0),
    ("plank", "pike"): (1.1, 0),
    ("plank", "lowplank"): (0.85, 0),
    ("lowplank", "prone"): (0.7, 0),
    ("squat", "floorsit"): (1.0, 10),
    ("squat", "crosslegged"): (1.2, 10),
    ("floorsit", "crosslegged"): (1.0, 0),
    ("floorsit", "longsit"): (0.9, 0),
    ("floorsit", "lie"): (1.5, 15),
    ("longsit", "lie"): (1.4, 10),
    ("floorsit", "hook"): (1.1, 10),
    ("hook", "lie"): (0.9, 0),
    ("hook", "bridge"): (0.9, 0),
    ("lie", "curl"): (1.4, 0),
    ("floorsit", "curl"): (1.6, 10),
    ("heels", "flank"): (1.5, 15),
    ("stand", "handstand"): (1.3, 45),
    ("sit", "bed"): (2.0, 15),
}
CHANGES |= {(second, first): change for (first, second), change in CHANGES.items()}


@cache
def route(start: str, end: str) -> tuple[str, ...]:
    """The postures on the quickest way, without `start`."""
    ways: list[tuple[float, tuple[str, ...]]] = [(0.0, (start,))]
    while True:
        seconds, way = heapq.heappop(ways)
        if way[-1] == end:
            return way[1:]
        for (first, second), change in CHANGES.items():
            if first == way[-1] and second not in way:
                heapq.heappush(ways, (seconds + change[0], (*way, second)))


# For each way to fall: its wordings, and the series of postures that it may drop through.
FALLS = {
    "forward": (
        "fall forward to the floor|topple face down",
        ("prone", "fours prone", "kneel prone", "squat fours prone", "fours flank"),
    ),
    "backward": (
        "fall backward to the floor|topple onto the back",
        ("lie", "floorsit lie", "floorsit hook", "floorsit curl", "squat floorsit lie"),
    ),
    "sideways": (
        "fall to the floor on the {side} side|topple over to the {side}",
        ("flank", "flank", "squat flank", "fours flank"),
    ),
    "limp": (
        "collapse to the floor|crumple to the ground",
        ("heels flank", "squat curl", "heels prone", "squat lie"),
    ),
    "seat": ("fall onto the buttocks|drop to the floor, sitting", ("floorsit", "longsit")),
    "knees": ("fall onto hands and knees|drop onto all fours", ("fours",)),
}


@dataclass(frozen=True)
class Gait:
    words: str
    stride: float  # of one step
    seconds: float  # of one step
    lift: float = 7
    swing: float = 0.85  # a foot's time in the air, in steps: above 1, both leave the ground
    arms: float = 15  # how far they swing
    carry: str = "hang"  # where the hands swing from
    bounce: float = 0
    crouch: float = 0
    bend: float = 2
    uneven: float = 0  # how much longer one leg's step is; at 1 the other only catches up
    knees_up: bool = False
    stagger: float = 1  # scatter of the footfalls


GAITS = {
    "walk": Gait("walk|take steps", 60, 0.56),
    "stride": Gait("walk briskly|take long quick steps", 76, 0.46, 8, arms=23, bend=5),
    "run": Gait("run", 92, 0.34, 22, 1.3, 19, "low", 4, 5, 7),
    "jog": Gait("jog|run gently", 62, 0.37, 15, 1.2, 13, "low", 3.5, 4, 4),
    "sprint": Gait("sprint|run very fast", 120, 0.28, 30, 1.42, 27, "low", 4, 7, 13),
    "march": Gait("march|step with high knees", 48, 0.56, 32, arms=28, bend=0, knees_up=True),
    "shuffle": Gait("shuffle|take short dragging steps", 22, 0.52, 3, arms=3, crouch=4, bend=10),
    "sneak": Gait("creep|take slow crouched steps", 44, 0.85, 16, 0.8, 4, "low", 0, 15, 12),
    "limp": Gait("limp|walk unevenly", 36, 0.7, 6, 0.7, 7, bend=8, uneven=0.65),
    "stagger": Gait("stagger|take unsteady steps", 36, 0.6, 8, 0.75, 12, bend=8, stagger=11),
    "skip": Gait("skip|bound", 70, 0.52, 28, 1.2, 26, bounce=8, crouch=2),
    "step": Gait("step|move", 42, 0.55, 7, 0.8, 6),
}
