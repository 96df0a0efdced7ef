"""Gathers what a recipe names into episodes for training and for validation."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from ros2_skaa.data import generated_episodes as generated
from ros2_skaa.data.captions.words import paraphrase_groups, timed_sentences
from ros2_skaa.data.clips import Clip
from ros2_skaa.data.episodes import Episode, Meaning, lying_as_a_state
from ros2_skaa.data.generated.hand_shapes import fitted_shapes
from ros2_skaa.data.generated.scenes import add_hands
from ros2_skaa.data.recorded_episodes import Labelling, episodes_of, meaning_of, written_episodes
from ros2_skaa.data.sets import SETS, hand_shapes, load_set
from ros2_skaa.data.signals import bodies_in, held_and_lowered, moved, on_body, rise_of
from ros2_skaa.errors import InputError
from ros2_skaa.model.manifest import Source
from ros2_skaa.skeleton.layouts import BODY15, BODY15_HANDS
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.training.corpus import GENERATED, Pool
from ros2_skaa.training.recipe import GeneratedSource, Recipe, SetSource

_SENTENCES = Source(name="captions", credit="HumanML3D (Guo et al., 2022)", terms="MIT")
_ONE_ARMED = 0.6
_LONGEST_HOLD = 6.0  # seconds added to a filmed signal: longer than a window


@dataclass
class Material:
    training: list[Pool] = field(default_factory=list)
    validation: list[Pool] = field(default_factory=list)
    words_only: list[Meaning] = field(default_factory=list)
    paraphrases: list[list[str]] = field(default_factory=list)
    classes: set[str] = field(default_factory=set)  # the names of recorded, timed actions
    credits: list[Source] = field(default_factory=list)

    def credit(self, source: Source) -> None:
        self.credits += [source] * (source not in self.credits)


def gather(recipe: Recipe) -> Material:
    material = Material()
    for source in [*recipe.sets, *recipe.more_sets]:
        add_set(material, recipe, source)
    if recipe.generated is not None:
        add_generated(material, recipe, recipe.generated)
        add_drills(material, recipe, recipe.generated)
    if recipe.losses.paraphrases:
        material.paraphrases = [group[:2] for group in paraphrase_groups(recipe.data_root)]
        material.credit(_SENTENCES)
    return material


def credit_of(name: str) -> Source:
    return Source(name=name, credit=SETS[name].credit, terms=SETS[name].terms)


def add_set(material: Material, recipe: Recipe, source: SetSource) -> None:
    known = SETS.get(source.name)
    keeps_hands = recipe.architecture.hands and known and known.layout == BODY15_HANDS
    layout = BODY15_HANDS if keeps_hands else BODY15
    clips = load_set(source.name, recipe.data_root, layout, source.looks)
    add_clips(material, recipe, source, clips)
    material.credit(credit_of(source.name))
    if source.sentences:
        material.credit(_SENTENCES)


def add_clips(material: Material, recipe: Recipe, source: SetSource, clips: list[Clip]) -> None:
    present = {clip.subject for clip in clips}
    wanted = present if source.subjects is None else set(map(str, source.subjects))
    held_out, left_out = set(map(str, source.validation)), set(map(str, source.without))
    if absent := (wanted | held_out | left_out) - present:
        raise InputError(f"{source.name} has no subject {', '.join(sorted(absent))}")
    if recipe.leave_out and source.labelling != "daily":  # a clip with no label may show anything
        clips = [clip for clip in clips if clip.labels]
    for subjects, pools in (
        (wanted - held_out - left_out, material.training),
        (held_out - left_out, material.validation),
    ):
        chosen = [clip for clip in clips if clip.subject in subjects]
        episodes = [episode for clip in chosen for episode in _episodes(clip, recipe, source)]
        if episodes:
            pools.append(Pool(episodes, source.share, source.domain))
        if pools is material.training:
            material.classes.update(name for e in episodes if e.timed for name in e.meaning.names)


def add_generated(material: Material, recipe: Recipe, source: GeneratedSource) -> None:
    rng, is_left_out = np.random.default_rng(recipe.loop.seed), recipe.is_left_out
    favoured = [*(recipe.default_actions or ()), *recipe.signals]
    shapes = fitted_shapes(recipe.data_root) if recipe.architecture.hands else None
    episodes = [
        *generated.lexicon_episodes(
            source.repeats, favoured, is_left_out, recipe.loop.seed, shapes
        ),
        *generated.improvised_episodes(source.improvised, is_left_out, rng, shapes),
        *generated.idle_episodes(source.idle, rng, shapes),
    ]
    if not episodes:
        raise InputError("generated: set repeats, improvised or idle above 0")
    if recipe.architecture.reads_text:
        episodes = list(map(lying_as_a_state, episodes))
        material.words_only = generated.words_without_motion(is_left_out, rng)
    material.training.append(Pool(episodes, source.share, GENERATED))
    material.credit(Source(name=GENERATED, credit="ros2_skaa", terms="Apache 2.0"))
    if shapes and (recipe.data_root / "hand_shapes").is_dir():
        material.credit(
            Source(name="hand_shapes", credit=hand_shapes.CREDIT, terms=hand_shapes.TERMS)
        )


def add_drills(material: Material, recipe: Recipe, source: GeneratedSource) -> None:
    """Among a thousand actions they are drawn too seldom to learn what tells them apart."""
    wanted = [*recipe.signals, *recipe.alarms, *source.twins]
    names = [name for name in wanted if not recipe.is_left_out(Meaning((name,)))]
    if names and source.drills:
        rng = np.random.default_rng([recipe.loop.seed, len(names)])
        shapes = fitted_shapes(recipe.data_root) if recipe.architecture.hands else None
        performed = generated.named_episodes(names, source.drills, rng, shapes)
        episodes = [lying_as_a_state(_lowered(episode)) for episode in performed]
        material.training.append(Pool(episodes, source.drills_share, GENERATED))


def _lowered(episode: Episode) -> Episode:
    """A signal is over as soon as the arm drops, where other actions keep their name a while."""
    return (
        Episode(episode.track, episode.first, episode.last, 0.0)
        if episode.is_aftermath
        else episode
    )


def _episodes(clip: Clip, recipe: Recipe, source: SetSource) -> Iterator[Episode]:
    # A generator for each clip, so that leaving one out changes no other.
    rng = np.random.default_rng([recipe.loop.seed, zlib.crc32(clip.name.encode())])
    reads_text = recipe.architecture.reads_text
    if recipe.architecture.hands and clip.tracks[0].joints.shape[1] == len(BODY15.joints):
        # If only cameras' people had hands, having hands would tell the sensor, and so the action.
        names = meaning_of(clip.labels[0], reads_text).names if len(clip.labels) == 1 else ()
        shapes = fitted_shapes(recipe.data_root)
        clip = replace(clip, tracks=tuple(add_hands(t, rng, shapes, names) for t in clip.tracks))
    if source.sentences:
        for episode in written_episodes(clip, _sentences(recipe.data_root).get(clip.name, ())):
            if not recipe.is_left_out(
                Meaning((*episode.meaning.names, episode.meaning.description))
            ):
                yield episode
        return
    for variant in _variants(clip, recipe, source, rng):
        labelling: Labelling = "timed" if source.held and clip.labels else source.labelling
        for episode in episodes_of(variant, labelling, recipe.is_left_out, reads_text):
            episode = _lowered(episode) if source.held else episode
            yield lying_as_a_state(episode) if reads_text else episode


def _variants(
    clip: Clip, recipe: Recipe, source: SetSource, rng: np.random.Generator
) -> list[Clip]:
    if not source.held:
        return [clip]
    (track,), variants = clip.tracks, [clip]
    rise = rise_of(track)
    for kind in (None, "standing", "seated", "walking"):
        arms, labels = moved(track, rise, rng) if rise else track, clip.labels
        seconds = _LONGEST_HOLD * rng.random() ** 3
        if labels and (longer := held_and_lowered(arms, labels[0], seconds, rng)):
            arms, labels = longer[0], longer[1:]
        if kind:
            bodies = _bodies(recipe.data_root)[kind]
            # What these few people do with both arms, others do with one.
            is_alone = rise and labels and (rise.is_one_armed or rng.random() < _ONE_ARMED)
            sides = (rise.side,) if rise and is_alone else (0, 1)
            arms = on_body(arms, bodies[rng.integers(len(bodies))], sides)
        variants.append(replace(clip, tracks=(arms,), labels=labels))
    return variants


_sentences = cache(timed_sentences)


@cache
def _bodies(data_root: Path) -> dict[str, list[Track]]:
    return bodies_in(clip.tracks[0] for clip in load_set("cmu", data_root))
