"""Scripts made up at random: nameless actions, and the fidgets of someone who is idle."""

import numpy as np

from ros2_skaa.data.generated.hand_shapes import SHAPES
from ros2_skaa.data.generated.notation import pick
from ros2_skaa.data.generated.places import FOOT_PLACES, HAND_PLACES
from ros2_skaa.data.generated.postures import GAITS

_NEED_A_BEND = {"floor", "lap", "knee", "shin", "foot", "farfoot"}
_PLACES = "/".join(name for name in HAND_PLACES if name not in {*_NEED_A_BEND, "hang", "down"})
_OPEN_PLACES = "low/desk/ready/palm/high/over/reach/wide/view/front/side/up/frontup/sidedown"
_SWING = "~f8/~f14/~u8/~u16/~s8/~s16/~o12/~su12/~fu12/~fs12"
_PACES = ("", "", "", " !", " slow")
_HAND_STEPS = (
    f"HAND {_PLACES}",
    f"HAND {_PLACES}",
    f"HAND {_PLACES}",
    f"HAND {_OPEN_PLACES} {_SWING}",
    f"B {_OPEN_PLACES} ~f14/~u14/~fu12 alt",
    f"R {_PLACES}, L {_PLACES}",
    "HAND ready/palm/low; HAND u25/d25/f22/o28/i22",
)
_HELD_PLACES = (_PLACES, "side/front/up/high/diag/sidedown/hip/chest/crown/lumbar")
_SHAPED_SHARE, _UNLIKE_ARMS_SHARE = 0.3, 0.25
_LOOKS = (
    *["/".join(SHAPES)] * 4,
    "fist/index/two/open",
    "open/flat palm=u/palm=d/palm=b/palm=i",
    "open/flat/fist/two/three/four/ok palm=f/palm=b fingers=u",
    "index/two/three/horns fingers=u",
    "index/flat fingers=d/fingers=i",
    "thumb thumb=d/thumb=i/thumb=o/thumb=u",
)
_SHAPED_STEPS = (
    *[f"HAND {_OPEN_PLACES}/ready/palm/mid/guard/diag/goal LOOK; hold 1.5"] * 3,
    f"HAND {_PLACES} LOOK; hold 1.2",
    f"HAND {_OPEN_PLACES} LOOK {_SWING}/flap/wag/twirl",
    f"R {_OPEN_PLACES} LOOK, L {_PLACES}; hold 1.5",
    "HAND ready/palm/low LOOK; HAND u25/d25/f22/o28/i22 slow",
)
_TRUNK_STEPS = (
    "bend 25/45/-15",
    "lean 22/-22",
    "twist 40/-40",
    "nod 30/-30",
    "shrug 5",
    "nod ~14",
    "lean ~12",
    "twist ~28",
    "bend ~12",
)
_LEG_STEPS = (
    f"RF {'/'.join(name for name in FOOT_PLACES if name not in ('overknee', 'long'))}",
    "RF f45/b45/o35, ?crouch 22",
    "RF low/side/lift ~f14/~s12",
    "crouch 20/42",
    "bend 70, crouch 25, HAND floor/knee/shin/foot",
    "toes 7",
    "hips ~s8/~fs8",
)
_TRAVEL_STEPS = (
    f"{'/'.join(GAITS)} f1/f1/b1/r1/spot x3",
    "jump 10/25 x1/x1/x3",
    "jump 15 f50/b30/r35",
    "turn 90/180/360",
    "sit/squat/kneel/halfkneel/floorsit",
)
_FIDGETS = (
    "look 35/-35/20/-20 slow, ?twist 8/-8",
    "nod 12/-8 slow",
    "bend 5/-3 slow",
    "lean 3/-3 slow",
    "R/L/B f4/f7/o3/u4 slow",
    "R/L ~f2/~s2 x2 slow",
)
_STANDING_FIDGETS = (
    "hips r4/l4/r6/l6 slow",
    "hips r4/l4 slow",
    "RF/LF down f7/b6/o6",
    "twist 12/-12 slow",
)


def random_script(rng: np.random.Generator) -> str:
    if rng.random() < _SHAPED_SHARE:
        script = pick(_SHAPED_STEPS, rng).replace("LOOK", pick(_LOOKS, rng))
        return script.replace("HAND", pick("RRB", rng))
    if rng.random() < _UNLIKE_ARMS_SHARE:
        return f"R {pick(_HELD_PLACES, rng)}, L {pick(_HELD_PLACES, rng)}; hold 1.5"
    steps = []
    for _ in range(pick((1, 1, 2, 2, 3), rng)):
        kinds = pick(
            ((_HAND_STEPS,),) * 4
            + (
                (_TRUNK_STEPS,),
                (_LEG_STEPS,),
                (_TRUNK_STEPS, _HAND_STEPS),
                (_LEG_STEPS, _HAND_STEPS),
            ),
            rng,
        )
        step = ", ".join(pick(kind, rng) for kind in kinds)
        steps.append(step.replace("HAND", pick("RRB", rng)) + pick(_PACES, rng))
    ending = rng.random()
    if ending < 0.15:
        return f"{pick(_TRAVEL_STEPS, rng)}, ?R/B {_OPEN_PLACES}"
    if ending < 0.3:
        return f"({steps[0]}; rest)x2"
    # Relaxing between steps that use the legs keeps the figure on its feet.
    return ("; rest; " if any("RF" in step or "crouch" in step for step in steps) else "; ").join(
        steps
    )


def random_fidget(posture: str, rng: np.random.Generator) -> str:
    """Too small to be an action."""
    fidgets = _FIDGETS + _STANDING_FIDGETS * (posture == "stand")
    return f"{pick(fidgets, rng)}; hold 0.5/1/2"
