"""Gathers what a recipe names into episodes for training and for validation."""

from dataclasses import dataclass, field

import numpy as np

from ros2_skaa.data import generated_episodes as generated
from ros2_skaa.data.clips import Clip
from ros2_skaa.data.episodes import Episode, Meaning, lying_as_a_state
from ros2_skaa.data.recorded_episodes import episodes_of
from ros2_skaa.data.sets import SETS, load_set
from ros2_skaa.errors import InputError
from ros2_skaa.model.manifest import Source
from ros2_skaa.training.recipe import GeneratedSource, Recipe, SetSource

GENERATED = "generated"


@dataclass(frozen=True)
class Pool:
    """The episodes of one source."""

    episodes: list[Episode]
    share: float
    domain: str


@dataclass
class Material:
    training: list[Pool] = field(default_factory=list)
    validation: list[Pool] = field(default_factory=list)
    words_only: list[Meaning] = field(default_factory=list)
    classes: set[str] = field(default_factory=set)  # the names of recorded, timed actions
    credits: list[Source] = field(default_factory=list)


def gather(recipe: Recipe) -> Material:
    material = Material()
    for source in recipe.sets:
        add_clips(material, recipe, source, load_set(source.name, recipe.data_root))
        known = SETS[source.name]
        material.credits.append(Source(name=source.name, credit=known.credit, terms=known.terms))
    if recipe.generated is not None:
        _add_generated(material, recipe, recipe.generated)
    return material


def add_clips(material: Material, recipe: Recipe, source: SetSource, clips: list[Clip]) -> None:
    present = {clip.subject for clip in clips}
    wanted = present if source.subjects is None else set(map(str, source.subjects))
    held_out = set(map(str, source.validation))
    if absent := (wanted | held_out) - present:
        raise InputError(f"{source.name} has no subject {', '.join(sorted(absent))}")
    if recipe.leave_out:  # a clip with no label may show anything
        clips = [clip for clip in clips if clip.labels]
    reads_text = recipe.architecture.reads_text
    for subjects, pools in (
        (wanted - held_out, material.training),
        (held_out, material.validation),
    ):
        episodes = [
            lying_as_a_state(episode) if reads_text else episode
            for clip in clips
            if clip.subject in subjects
            for episode in episodes_of(clip, source.labelling, recipe.is_left_out, reads_text)
        ]
        if episodes:
            pools.append(Pool(episodes, source.share, source.domain))
        if pools is material.training:
            material.classes.update(name for e in episodes if e.timed for name in e.meaning.names)


def _add_generated(material: Material, recipe: Recipe, source: GeneratedSource) -> None:
    rng = np.random.default_rng(recipe.loop.seed)
    favoured = recipe.default_actions or ()
    episodes = [
        *generated.lexicon_episodes(source.repeats, favoured, recipe.is_left_out, recipe.loop.seed),
        *generated.improvised_episodes(source.improvised, recipe.is_left_out, rng),
        *generated.idle_episodes(source.idle, rng),
    ]
    if not episodes:
        raise InputError("generated: set repeats, improvised or idle above 0")
    if recipe.architecture.reads_text:
        episodes = list(map(lying_as_a_state, episodes))
        material.words_only = generated.words_without_motion(recipe.is_left_out, rng)
    material.training.append(Pool(episodes, source.share, GENERATED))
    material.credits.append(Source(name=GENERATED, credit="ros2_skaa", terms="Apache 2.0"))
