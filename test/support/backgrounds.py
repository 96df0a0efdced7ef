"""The released network with a background of generated motion, so that its opinion never changes."""

from dataclasses import replace
from functools import cache

import numpy as np
from scripted import RELEASED

from ros2_skaa import Anticipator
from ros2_skaa.data.episodes import Meaning, of_timeline
from ros2_skaa.data.generated.lexicon import load_lexicon
from ros2_skaa.data.generated.scenes import perform
from ros2_skaa.model.backends import OnnxBackend
from ros2_skaa.model.folder import BACKGROUND, read_model
from ros2_skaa.training.background import background_of
from ros2_skaa.training.corpus import Pool
from ros2_skaa.training.material import Material

OFTEN = ("wave", "sit down", "clap", "kick", "throw", "raise a hand")
UNSEEN = ("hands on hips", "bow", "y pose")  # for tests to teach


@cache
def material():
    rng, lexicon = np.random.default_rng(0), load_lexicon()
    entries = [*lexicon[::5], *[e for e in lexicon if e.names[0] in OFTEN] * 8]
    episodes = []
    for entry in entries:
        if not set(entry.names) & set(UNSEEN):
            done = perform(entry, rng, rate=15.0)
            episodes += of_timeline(done.track, [(done.start, done.end, Meaning(entry.names))])
    return Material([Pool(episodes, 1.0, "recorded")])


@cache
def model():
    released = read_model(RELEASED)
    background = background_of(OnnxBackend(released), released.manifest, material())
    manifest = released.manifest.model_copy(update={"hand_actions": ["thumbs up"]})
    return replace(released, manifest=manifest, files=released.files | {BACKGROUND: background})


def with_background():
    return Anticipator(model(), OnnxBackend(model()))
