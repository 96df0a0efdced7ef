"""Plain sentences that say what a script makes the body do, by part and phase."""

import re

import numpy as np

from ros2_skaa.data.generated import channels as ch
from ros2_skaa.data.generated.hand_shapes import SHAPES
from ros2_skaa.data.generated.notation import FEET, HANDS, Clause, Look, Reading, Step, pick
from ros2_skaa.data.generated.places import FOOT_PLACES, HAND_PLACES
from ros2_skaa.data.generated.postures import FALLS, GAITS, POSTURES

_MOST_PHASES, _MOST_PARTS = 4, 3
# Wordings for a positive amount, a negative one, zero, and a swing. Each starts with its verb.
_TRUNK = {
    "bend": (
        "bend forward|lean the torso forward",
        "lean back|arch backward",
        "straighten up",
        "rock the torso back and forth",
    ),
    "lean": (
        "lean to the {side}|bend sideways to the {side}",
        "lean to the {other}|bend sideways to the {other}",
        "come upright",
        "sway from side to side",
    ),
    "twist": (
        "twist the torso to the {side}|turn the shoulders to the {side}",
        "twist the torso to the {other}|turn the shoulders to the {other}",
        "face forward again",
        "twist the torso from side to side",
    ),
    "nod": (
        "lower the head|look down",
        "tip the head back|look up",
        "level the head",
        "nod the head|move the head up and down",
    ),
    "tilt": (
        "tilt the head to the {side}",
        "tilt the head to the {other}",
        "level the head",
        "tilt the head from side to side",
    ),
    "look": (
        "turn the head to the {side}",
        "turn the head to the {other}",
        "look ahead",
        "turn the head from side to side|shake the head",
    ),
    "shrug": (
        "raise the shoulders|hunch the shoulders",
        "drop the shoulders",
        "drop the shoulders",
        "move the shoulders up and down",
    ),
    "crouch": (
        "bend the knees|lower the hips",
        "straighten the legs",
        "straighten the legs|rise again",
        "bob at the knees|bounce up and down",
    ),
    "toes": (
        "rise onto the toes|lift the heels",
        "lower the heels",
        "lower the heels",
        "bounce on the toes",
    ),
}
_SWINGS = {
    "f": "back and forth|forward and back|toward and away from the body",
    "u": "up and down",
    "s": "from side to side|sideways to and fro",
    "o": "from side to side|in and out sideways",
}
# For each axis of Clause.offset: the positive way, then the negative.
_WAYS = (
    ("forward", "backward"),
    ("outward", "inward"),
    ("up", "down"),
    ("to the {side}", "to the {other}"),
)
_AIMS = {
    "f": "forward|out|away from the body",
    "b": "toward the body|back",
    "o": "to the side",
    "i": "inward",
    "u": "up|upward",
    "d": "down|downward",
}
_HAND_MOTIONS = {
    "flap": "flap {limb} at the wrist|bend {limb} back and forth at the wrist",
    "wag": "wag {limb} from side to side|rock {limb} sideways at the wrist",
    "twirl": "circle {limb} at the wrist|twirl {limb}",
    "curl": "curl the fingers of {limb} repeatedly|bend and straighten the fingers of {limb}",
}
_PLURALS = {"thigh", "knee", "hip", "ear", "cheek", "shin", "pocket", "shoulder", "elbow", "side"}


def describe_reading(
    reading: Reading, posture: str, mirrored: bool, rng: np.random.Generator, in_part: bool = False
) -> str:
    """One or two sentences. `in_part` tells of only one of the things that are done at once."""
    writer = _Writer(rng)
    phases = []
    for phrase in reading.phrases:
        steps = [(pick(step, rng),) for step in phrase.steps] if in_part else phrase.steps
        said = [text for step in steps if (text := writer.step(step))]
        if said and phrase.times > 1:
            said[-1] += writer.choose(", repeatedly|, again and again|, and {do} it again")
        phases += said
    if len(phases) > _MOST_PHASES:
        phases = phases[: _MOST_PHASES - 1] + phases[-1:]
    state = "" if posture == "stand" else f"{POSTURES[posture].state}, "
    return _sided(writer.sentences(state, phases or [writer.verb("stay still")]), not mirrored)


def _sided(text: str, right: bool) -> str:
    side, other = ("right", "left") if right else ("left", "right")
    return text.replace("{side}", side).replace("{other}", other)


class _Writer:
    """Writes for the right side, as "{side}", in one grammatical form throughout."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.form = pick(("does", "does", "do", "doing"), rng)
        self.heights = [-0.5, -0.5]  # of each hand, from its shoulder

    def choose(self, wordings: str) -> str:
        return pick(wordings.split("|"), self.rng).replace("{do}", self.form)

    def verb(self, wordings: str) -> str:
        verb, space, rest = self.choose(wordings).partition(" ")
        return self._inflect(verb) + space + rest

    def _inflect(self, verb: str) -> str:
        if self.form == "does":
            return verb + ("es" if verb.endswith(("sh", "ch", "o", "s", "x")) else "s")
        if self.form == "doing":
            doubled = re.fullmatch(r"[^aeiou]*(qu)?[aeiou][bgmnpt]", verb) or verb == "nod"
            stem = "ly" if verb == "lie" else verb + verb[-1] if doubled else verb.removesuffix("e")
            return stem + "ing"
        return verb

    def sentences(self, state: str, phases: list[str]) -> str:
        subject = self.choose("a person |the person |someone ") if self.form == "does" else ""
        first = state + subject + self.choose(", then |, and then ").join(phases[:2])
        if len(phases) == 3:
            first += f", and finally {phases[2]}"
        text = f"{first[0].upper()}{first[1:]}."
        if len(phases) > 3:
            again = "the person " if subject else ""
            text += f" {self.choose('Then|Next,|After that,')} {again}{', then '.join(phases[2:])}."
        return text

    def step(self, step: Step) -> str:
        parts = [text for clause in step if (text := self._clause(clause))][:_MOST_PARTS]
        text = " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
        pace = min(clause.pace for clause in step), max(clause.pace for clause in step)
        if text and pace != (1, 1) and self.rng.random() < 0.8:
            manner = "slowly" if pace[1] > 1 else "quickly|rapidly|sharply"
            text = f"{self.choose(manner)} {text}"
        return text

    def _clause(self, clause: Clause) -> str:
        subject = clause.subject
        if subject in HANDS or subject in FEET:
            return self._hand(clause) if subject in HANDS else self._foot(clause)
        if subject in _TRUNK:
            return self._trunk(clause)
        if subject in POSTURES:
            return self.verb(POSTURES[subject].words)
        if subject in GAITS:
            way = (
                self.choose("on the spot|in place")
                if "spot" in clause.flags
                else self._way(clause, 1)
            )
            if clause.offset[2]:
                way += self.choose(" some steps| a flight of stairs")
            curve = f", curving {_WAYS[3][clause.amount < 0]}" if clause.amount else ""
            return f"{self.verb(GAITS[subject].words)} {way or 'forward'}{curve}"
        return self._other(clause)

    def _other(self, clause: Clause) -> str:
        way, amount = self._way(clause, 1), clause.amount
        match clause.subject:
            case "fall":
                return self.verb(FALLS[clause.target or "limp"][0])
            case "jump":
                again = " several times" if clause.count > 1 else ""
                verb = self.verb("hop|jump" if amount and amount < 14 else "jump|leap|spring")
                return f"{verb} {way or self.choose('up|off the ground|into the air')}{again}"
            case "turn":
                angle = amount or 180
                extent = (
                    "in a full circle "
                    if abs(angle) > 300
                    else "around "
                    if abs(angle) > 135
                    else ""
                )
                return f"{self.verb('turn|turn the whole body')} {extent}{_WAYS[3][angle < 0]}"
            case "wheel":
                return self.verb("turn over sideways on the hands|wheel sideways, upside down")
            case "glide":
                return f"{self.verb('move|travel')} {way}"
            case "hips" if clause.swing:
                return f"{self.verb('move|swing')} the hips {self._swing(clause)}"
            case "hips" if way:
                return f"{self.verb('push|shift')} the hips {way}"
            case "hold" if self.rng.random() < 0.6:
                return self.verb("hold still|hold the pose|pause")
            case "rest":
                self.heights = [-0.5, -0.5]
                return self.verb("return to rest|relax again")
        return ""

    def _trunk(self, clause: Clause) -> str:
        positive, negative, zero, swing = _TRUNK[clause.subject]
        amount = clause.amount
        if clause.swing:
            return self.verb(swing)
        if amount is None or (0 < abs(amount) < 12 and clause.subject not in ("shrug", "toes")):
            return ""
        if clause.subject == "crouch" and amount > 30:
            return self.verb("squat down|crouch low|bend the knees deeply")
        if clause.subject == "bend" and amount > 55:
            return self.verb("bend far forward|bend down at the waist|stoop low")
        return self.verb(positive if amount > 0 else negative if amount else zero)

    def _hand(self, clause: Clause) -> str:
        sides, place = HANDS[clause.subject], HAND_PLACES.get(clause.target)
        noun = "arm" if clause.target == "rest" or (place and place.straight) else "hand"
        limb = _limb(sides, noun, f"{noun}s")
        if clause.target == "rest":
            for side in sides:
                self.heights[side] = -0.5
            return f"{self.verb('relax|rest')} {limb}"
        where, verbs = self._way(clause, 1), "move|bring"
        height = self.heights[sides[0]] + clause.offset[2] / 100
        if place:
            height = (place.hand_channels @ ch.ROUGH_REACH)[2] + clause.offset[2] / 100
            rise = height - self.heights[sides[0]]
            verbs = "raise|lift|bring" if rise > 0.25 else "lower|bring" if rise < -0.25 else verbs
            if place.straight or clause.target == "reach":
                verbs = (
                    "swing|thrust" if clause.pace < 1 else f"extend|stretch|{verbs.split('|')[0]}"
                )
            where = self._place(place.words, sides)
            # A place that is shifted far is no longer quite that place.
            if shifted := self._way(clause, 22):
                where += f" and further {shifted}"
        for side in sides:
            self.heights[side] = height
        text, look = self._limb_phrase(clause, limb, verbs, where), clause.look
        hand = _limb(sides, "hand", "hands")
        if look.motion and not clause.swing:
            motion = self.verb(_HAND_MOTIONS[look.motion]).replace("{limb}", hand)
            text = f"{text} and {motion}" if text else motion
        if look.is_set:
            text = f"{text or self.verb('hold ' + hand)} with {self._look(look)}"
        return text

    def _look(self, look: Look) -> str:
        parts = [self.choose(SHAPES[look.shape].words)] if look.shape else []
        for part, ways in look.aims[:1]:
            way = self.choose(_AIMS[ways[0]])
            if part == "thumb" and look.shape == "thumb":
                return f"{self.choose('the thumb|a fist and the thumb pointing')} {way}"
            if part == "palm" and parts and parts[0].endswith("palm"):
                return f"{parts[0]} facing {way}"
            if part == "fingers" and look.shape == "index":
                return f"the index finger pointing {way}"
            parts.append(f"the {part} {'facing' if part == 'palm' else 'pointing'} {way}")
        return " and ".join(parts)

    def _foot(self, clause: Clause) -> str:
        sides, place = FEET[clause.subject], FOOT_PLACES.get(clause.target)
        if place:
            verbs = "kick|swing" if clause.pace < 1 and place.straight else "lift|raise|bring"
            limb = _limb(sides, "leg", "legs")
            return self._limb_phrase(clause, limb, verbs, self.choose(place.words))
        limb, where = _limb(sides, "foot", "feet"), self._way(clause, 1)
        if clause.target == "down":
            return f"{self.verb('put|set')} {limb} down {where}".strip()
        return self._limb_phrase(clause, limb, "move" if clause.offset[2] else "step|place", where)

    def _limb_phrase(self, clause: Clause, limb: str, verbs: str, where: str) -> str:
        moved = f"{self.verb(verbs)} {limb} {where}" if where else ""
        if not clause.swing:
            return moved
        verb = self.verb(
            "shake|move" if clause.swing < 7 else "move|swing" if clause.swing > 18 else "move"
        )
        them = ("them" if limb.startswith("both") else "it") if moved else limb
        return f"{moved}{' and ' if moved else ''}{verb} {them} {self._swing(clause)}"

    def _place(self, wordings: str, sides: tuple[int, ...]) -> str:
        words = self.choose(wordings)
        if len(sides) == 2:
            words = words.replace("{side} ", "").replace("{other}", "opposite")
            words = words.replace("foot", "feet")
            plural = re.sub(r"\w+", lambda word: word[0] + "s" * (word[0] in _PLURALS), words)
            return re.sub(r"(shoulder|side)s (?=height|level|of)", r"\1 ", plural)
        if sides == (ch.LEFT,):
            return words.format(side="{other}", other="{side}")
        return words

    def _swing(self, clause: Clause) -> str:
        if len(clause.axes) > 1:
            text = self.choose("in circles|round and round")
        elif clause.axes == "o" and clause.subject in ("B", "BF") and "alt" not in clause.flags:
            text = self.choose("apart and together|toward and away from each other")
        else:
            text = self.choose(_SWINGS[clause.axes])
        if "alt" in clause.flags:
            return f"{text} {self.choose('alternately|in turn')}"
        return text + (" once" if clause.count == 1 else self.choose("| repeatedly| a few times"))

    @staticmethod
    def _way(clause: Clause, least: float) -> str:
        ways = zip(_WAYS, clause.offset, strict=True)
        return " and ".join(way[by < 0] for way, by in ways if abs(by) >= least)


def _limb(sides: tuple[int, ...], one: str, both: str) -> str:
    if len(sides) == 2:
        return f"both {both}"
    return f"the {{side}} {one}" if sides == (ch.RIGHT,) else f"the {{other}} {one}"
