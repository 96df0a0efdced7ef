"""What to expect of an action: after teaching it, and of each on a list."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ros2_skaa.model.vocabulary import plain
from ros2_skaa.stream.action_list import ActionList, Listed
from ros2_skaa.stream.background import unit
from ros2_skaa.stream.decisions import Rules
from ros2_skaa.stream.fitting import Fit
from ros2_skaa.stream.results import Origin
from ros2_skaa.stream.thresholds import RULES

_FOLDS = 4  # more examples than this are left out several at a time
_NAMED = 3  # of the things that an action resembles
_ENOUGH_KEPT = 0.75
_TOO_OFTEN = 2.0  # times the false triggers that its threshold aims at
_FAMILIAR = (
    0.5  # the cosine with a trained action's words, from which a description is known ground
)


@dataclass(frozen=True)
class Report:
    """On teaching. What a model with no background cannot tell is None or empty."""

    name: str
    examples: int  # in all
    counter_examples: int
    threshold: float
    warnings: list[str] = field(default_factory=list)
    found: int | None = None  # the examples that fire when left out; None with under two
    seconds_to_fire: float | None = None  # their median, from where the action begins
    false_per_minute: float | None = None  # on background that is not the action itself
    confused_with: tuple[str, ...] = ()  # listed actions
    fires_on: tuple[str, ...] = ()  # kinds of background
    rest_trimmed: float | None = None  # seconds
    one_sided: bool | None = None

    def __str__(self) -> str:
        lines: dict[str, object] = {
            "examples": f"{self.examples} in all",
            "counter-examples": self.counter_examples or None,
            "rest trimmed": _told("{:.1f} s", self.rest_trimmed),
            "side": {True: "only as shown", False: "either", None: None}[self.one_sided],
            "fire when left out": _told(f"{{}} of {self.examples}", self.found),
            "how early": _told("{:.1f} s after the action begins", self.seconds_to_fire),
            "threshold": f"{self.threshold:.2f}",
            "false triggers": _told("{:.2f} a minute of background", self.false_per_minute),
            "also fires on": _listed(self.fires_on),
            "confused with": _listed(self.confused_with),
        }
        return _block(self.name, lines)


@dataclass(frozen=True)
class Outlook:
    """On an action of the list, from no recording of the user's."""

    name: str
    origin: Origin
    threshold: float
    false_per_minute: float | None  # on background that is not the action itself
    fires_on: tuple[str, ...]  # kinds of background
    neighbours: tuple[str, ...]  # the closest of the other listed actions
    advice: str

    def __str__(self) -> str:
        lines: dict[str, object] = {
            "origin": self.origin,
            "threshold": f"{self.threshold:.2f}",
            "false triggers": _told("{:.2f} a minute of background", self.false_per_minute),
            "also fires on": _listed(self.fires_on),
            "nearest": _listed(self.neighbours),
            "advice": self.advice,
        }
        return _block(self.name, lines)


def report_on(fit: Fit, actions: ActionList, number: int) -> Report:
    """`actions` is the fitted list with the thresholds in force."""
    listed, studies, counters = (
        list(actions.listed.values()),
        fit.studies[number],
        fit.counters[number],
    )
    name, threshold = listed[number].action.name, listed[number].action.threshold
    is_automatic = threshold == fit.listed[number].action.threshold
    thresholds = np.array([action.threshold for action in actions.actions])
    confused: Counter[int] = Counter()
    delays = []
    for fold in range(min(len(studies), _FOLDS)):
        left_out = studies[fold::_FOLDS]
        entry = fit.entry(number, [each for each in studies if each not in left_out])
        without = fit.fitter.list_of([*listed[:number], entry, *listed[number + 1 :]])
        thresholds[number] = entry.action.threshold if is_automatic else threshold
        for each in left_out:
            firing = without.scores_on(each.shown) >= thresholds
            confused.update(np.flatnonzero(firing.any(axis=0)).tolist())
            delays += [max(time - each.begins, 0.0) for time in each.times[firing[:, number]][:1]]
    for other, theirs in enumerate(fit.studies):
        if other != number and theirs:
            confused[other] += sum(
                actions.scores_on(s.shown)[:, number].max() >= threshold for s in theirs
            )
    del confused[number]
    twins = tuple(actions.names[other] for other, _ in (+confused).most_common(_NAMED))

    is_checked = len(studies) > 1
    warnings = [
        f"{name!r} still fires on counter-example {place}, which is too like the action itself"
        for place, each in enumerate(counters, start=1)
        if actions.scores_on(each.shown)[:, number].max() >= threshold
    ]
    if counters and (kept := _kept_of_its_own(fit, listed[number], number)) < _ENOUGH_KEPT:
        warnings.append(
            f"the counter-examples are so like {name!r} that it now misses {1 - kept:.0%} of the "
            "real ones that it found in the background: `--not --replace` gives it others"
        )
    reached = [actions.scores_on(each.shown)[:, number].max() for each in studies]
    if studies and twins and np.median(reached) < threshold:
        warnings.append(
            f"{name!r} misses its own examples, since {twins[0]!r} claims them too: drop "
            f"{twins[0]!r}, or give it these examples with `--not`"
        )
    elif is_checked and 2 * len(delays) <= len(studies):
        warnings.append(
            f"only {len(delays)} of the {len(studies)} examples of {name!r} fire when left out: "
            "add more, or replace them if one shows something else"
        )
    if name in Rules([listed[number]]).states:
        warnings.append(
            f"the events of {name!r} follow the person's state, which examples do not change: "
            "teach under another name"
        )
    if studies and all(each.looks_idle for each in studies):
        warnings.append(looks_idle(name))
    false, fires_on = _on_background(fit, actions)[number]
    return Report(
        name,
        len(studies),
        len(counters),
        threshold,
        warnings,
        found=len(delays) if is_checked else None,
        seconds_to_fire=float(np.median(delays)) if is_checked and delays else None,
        false_per_minute=false,
        confused_with=twins,
        fires_on=fires_on,
        rest_trimmed=sum(float(s.times[-1]) - s.ends + s.begins for s in studies)
        if studies
        else None,
        one_sided=fit.one_sided.get(number),
    )


def _kept_of_its_own(fit: Fit, entry: Listed, number: int) -> float:
    """The share of an action's hits on its own background that its vetoes leave."""
    is_other = ~fit.own[:, [number]]
    before, after = (
        (
            fit.background.peaks(fit.fitter.list_of([each]).scores_on, 1, is_other)
            >= entry.action.threshold
        ).sum()
        for each in (replace(entry, vetoes=None), entry)
    )
    return after / before if before else 1.0


def looks_idle(name: str) -> str:
    return f"the examples of {name!r} look idle, so it may never be reported"


def outlooks_of(
    fit: Fit | None, actions: ActionList, trained: dict[str, np.ndarray]
) -> list[Outlook]:
    """`trained` has the vectors of the names that the model was trained on."""
    listed = list(actions.listed.values())
    if not listed:
        return []
    on_background = _on_background(fit, actions) if fit else [(None, ())] * len(listed)
    directions = unit(np.stack([e.vectors[0] if e.centre is None else e.centre for e in listed]))
    names, known = list(trained), np.reshape([*trained.values()], (-1, len(actions.vectors[0])))
    outlooks, states = [], Rules(listed).states
    for number, (entry, (false, fires_on)) in enumerate(zip(listed, on_background, strict=True)):
        action, likeness = entry.action, directions @ directions[number]
        near = [actions.names[n] for n in np.argsort(-likeness)[: _NAMED + 1] if n != number]
        closest = None
        if action.origin == "described" and names:
            cosines = known @ directions[number]
            closest = names[cosines.argmax()] if cosines.max() >= _FAMILIAR else None
        examples = len(fit.studies[number]) if fit else None
        advice = _advice(entry, false, closest, examples)
        if action.name in states:
            false, fires_on, advice = (
                None,
                (),
                "ready: it follows the person's state, not a threshold",
            )
        outlooks.append(
            Outlook(
                action.name,
                action.origin,
                action.threshold,
                false,
                fires_on,
                tuple(near[:_NAMED]),
                advice,
            )
        )
    return outlooks


def _advice(entry: Listed, false: float | None, closest: str | None, examples: int | None) -> str:
    origin = entry.action.origin
    if false is not None and false > _TOO_OFTEN * RULES[origin].false_per_minute:
        return "much else looks like it: list what it fires on, or teach it with counter-examples"
    if origin == "described":
        if closest is None:
            return "teach it: nothing that the model was trained on is described like this"
        return f"try it, and teach it if it is missed: it is close to the trained {closest!r}"
    if origin == "taught" and examples is not None and examples < 3:
        return "add examples: three, by different people, are best"
    return "ready, where a hand is seen" if entry.needs_hand else "ready"


def _on_background(fit: Fit, actions: ActionList) -> list[tuple[float, tuple[str, ...]]]:
    """Each action's false triggers a minute, and what else it fires on most.

    Those include what was taken to be its own motion under another name, as that is a guess.
    """
    background = fit.background
    named = background.named(list(map(plain, actions.names)))
    peaks = background.peaks(actions.scores_on, len(actions.vectors), named)
    told = []
    for column, action, own in zip(peaks.T, actions.actions, fit.own.T, strict=True):
        kinds = background.kinds[column >= action.threshold]
        labels = Counter((background.labels[kind] or ("unlabelled motion",))[0] for kind in kinds)
        most = tuple(label for label, _ in labels.most_common(_NAMED))
        told.append((float((~own[kinds]).sum() / background.minutes), most))
    return told


def _block(name: str, lines: dict[str, object]) -> str:
    told = (f"\n  {title}: {text}" for title, text in lines.items() if text is not None)
    return f"{name!r}{''.join(told)}"


def _listed(names: Sequence[str]) -> str | None:
    return ", ".join(map(repr, names)) or None


def _told(form: str, value: object) -> str | None:
    return None if value is None else form.format(value)
