"""A BVH file small enough to check by hand."""

ROTATIONS = "Zrotation Xrotation Yrotation"


def chain(*joints):
    """Each (name, offset) is the child of the one before; the last is an end site."""
    (name, offset), *rest = joints
    if not rest:
        return f"End Site\n{{\nOFFSET {offset}\n}}\n"
    return f"JOINT {name}\n{{\nOFFSET {offset}\nCHANNELS 3 {ROTATIONS}\n{chain(*rest)}}}\n"


def t_pose(*rows):
    """Centimetres, y up, facing z. A row's values start at the root's and the left upper arm's."""
    limbs = [
        chain(*zip(names.format(side).split(), offsets.format(sign).split(","), strict=True))
        for names, offsets in [
            ("{0}Arm {0}ForeArm {0}Hand end", "{0}20 50 0,{0}30 0 0,{0}25 0 0,{0}9 0 0"),
            ("{0}UpLeg {0}Leg {0}Foot end", "{0}10 0 0,0 -45 0,0 -40 0,0 0 9"),
        ]
        for side, sign in [("Left", ""), ("Right", "-")]
    ]
    body = "".join([*limbs, chain(("Head", "0 60 0"), ("end", "0 20 0"))])
    motion = "".join(" ".join(map(str, [*row, *[0] * 45][:45])) + "\n" for row in rows)
    return (
        f"HIERARCHY\nROOT Hips\n{{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition "
        f"{ROTATIONS}\n{body}}}\nMOTION\nFrames: {len(rows)}\nFrame Time: 0.04\n{motion}"
    )
