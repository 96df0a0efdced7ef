"""Saying one thing in several ways, and the sentences that people wrote."""

import csv
import lzma
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import yaml

_LIMBS = {
    "hand": "hands",
    "arm": "arms",
    "forearm": "forearms",
    "elbow": "elbows",
    "leg": "legs",
    "foot": "feet",
    "knee": "knees",
}
_DETERMINERS = {
    "left": ("the left", "your left", "their left"),
    "right": ("the right", "your right", "their right"),
    "one": ("one", "the", "one"),
    "both": ("both", "the two", "both"),
}
_WRITTEN_SIDE = re.compile(
    r"\b(?:to|towards?) (?:(?:the|his|her|their|its) )?(?:left|right)(?:[- ]hand)?(?: side)?\b"
    r"(?! (?:hand|arm|leg|foot|knee|shoulder|ear|elbow|hip))"
    r"|\b(?:left|right)(?: (?:and|to|then) (?:left|right))?(?:wards?)?\b"
    r"|\b(?:counter[- ]?|anti[- ]?)?clock ?wise\b"
)


def without_sides(text: str) -> str:
    """Says "the left hand" as "one hand", unless the sides tell two limbs apart."""
    if "left" in text and "right" in text:
        return text
    return re.sub(rf"\bthe (left|right) (?=({'|'.join(_LIMBS)})\b)", "one ", text)


def conjugations(phrase: str) -> tuple[str, ...]:
    """Says "raise a hand" as it is, as "raising a hand" and as "a person raises a hand"."""
    verb, space, rest = phrase.partition(" ")
    if (
        verb in ("the", "a", "an", "both", "one", "two", "three", "four")
        or verb.endswith(("ing", "s"))
        or not verb.isalpha()
    ):
        return (phrase,) * 3
    stem = re.sub(r"ie$", "y", verb) if verb.endswith("ie") else re.sub(r"(?<=[^e])e$", "", verb)
    if re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]", verb):
        stem += verb[-1]
    third = re.sub(r"(?<=[^aeiou])y$", "ie", verb) + ("es" if re.search("(h|x|o)$", verb) else "s")
    return phrase, f"{stem}ing{space}{rest}", f"a person {third}{space}{rest}"


@cache
def caption_wordings() -> dict[str, list[str]]:
    """Each fact of `facts_of`, with the sentences that state it."""
    table = yaml.safe_load(Path(__file__).with_name("wordings.yaml").read_text())
    wordings = {
        fact: [form for phrase in phrases for form in conjugations(phrase)]
        for fact, phrases in table["body"].items()
    }
    for which, determiners in _DETERMINERS.items():
        for fact, phrases in table["limbs"].items():
            wordings[f"{which}/{fact}"] = [
                form.format_map(_limb_words(determiner, plural=which == "both"))
                for phrase in phrases
                for form, determiner in zip(conjugations(phrase), determiners, strict=True)
            ]
    return wordings


def _limb_words(determiner: str, plural: bool) -> dict[str, str]:
    return {limb: f"{determiner} {many if plural else limb}" for limb, many in _LIMBS.items()}


@cache
def class_notes() -> dict[str, tuple[tuple[str, ...], str]]:
    """Each label of the training sets, with its other names and a description."""
    table = yaml.safe_load(Path(__file__).with_name("classes.yaml").read_text())
    notes = {label: note.split(" | ") for label, note in table.items()}
    return {label: (tuple(names.split("; ")), text) for label, (names, text) in notes.items()}


def timed_sentences(data_root: Path) -> dict[str, list[tuple[float, float, str]]]:
    """For each `cmu` clip: the start, the end and the text of what people wrote about it.

    Sides are dropped, as the writers often gave their own and not the figure's.
    """
    sentences = defaultdict(list)
    with (data_root / "captions" / "cmu.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            span = float(row["start"]), float(row["end"])
            sentences[row["clip"]].append((*span, _sideless(row["text"])))
    return dict(sentences)


def paraphrase_groups(data_root: Path) -> list[list[str]]:
    """Sentences that people wrote about one and the same motion, without sides."""
    groups = defaultdict(list)
    path = data_root / "captions" / "paraphrases.csv.xz"
    with lzma.open(path, "rt", newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            groups[row["group"]].append(_sideless(row["text"]))
    distinct = (list(dict.fromkeys(group)) for group in groups.values())
    return [group for group in distinct if len(group) > 1]


def _sideless(text: str) -> str:
    """Says "his left hand" as "his hand", and "steps to the left" as "steps to the side"."""

    def replacement(side: re.Match[str]) -> str:
        return "to the side" if side[0].startswith("to") else ""

    return " ".join(_WRITTEN_SIDE.sub(replacement, text.lower()).split())
