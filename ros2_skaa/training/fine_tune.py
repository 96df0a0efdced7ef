"""From a model and a user's labelled recordings to a model of their actions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import safetensors.torch
import torch

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.episodes import Episode
from ros2_skaa.data.recorded_episodes import episodes_of
from ros2_skaa.errors import InputError
from ros2_skaa.evaluation.replay import replay
from ros2_skaa.evaluation.stream_metrics import score_events
from ros2_skaa.evaluation.takes import Take, actions_in
from ros2_skaa.evaluation.verdict import Figures, trade_off
from ros2_skaa.model.backends import OnnxBackend
from ros2_skaa.model.devices import Device
from ros2_skaa.model.export import write_model
from ros2_skaa.model.folder import BACKGROUND, FORECAST, WEIGHTS, ModelFolder
from ros2_skaa.model.manifest import Decision, Source
from ros2_skaa.model.network import Network, TorchBackend, load_network
from ros2_skaa.model.vocabulary import Vocabulary, plain
from ros2_skaa.stream.anticipator import Anticipator
from ros2_skaa.training.background import background_after_tuning
from ros2_skaa.training.batches import Batch, Batcher
from ros2_skaa.training.corpus import Corpus
from ros2_skaa.training.fine_tune_objective import FineTuning
from ros2_skaa.training.fine_tune_split import Split
from ros2_skaa.training.loop import LoopSettings, fit
from ros2_skaa.training.material import Pool, gather
from ros2_skaa.training.recipe import GeneratedSource, Recipe
from ros2_skaa.training.script import Script

_LEARNING_RATE = 1e-3
_BATCH, _GENERATED_BATCH = 64, 64
_LEAST_KEPT = 0.3  # of a label, when its rest is trimmed
_OWN = Source(name="own recordings", credit="whoever fine-tuned this model", terms="theirs")


@dataclass(frozen=True)
class Outcome:
    model: ModelFolder  # its graphs are still the base's, until it is written
    validation: Figures  # before the validation takes were trained on

    def write(self, path: Path) -> None:
        model = self.model
        extras = {name: model.files[name] for name in (BACKGROUND, FORECAST) if name in model.files}
        network = load_network(model)
        write_model(path, network, model.manifest, model.vocabulary, model.topics, extras)


def fine_tune(
    base: ModelFolder, split: Split, steps: int, device: Device, seed: int = 0
) -> Outcome:
    """Half of the steps leave the validation takes out, to judge the model on them.

    The other half see everything: a user has too few people to spare one for good. The calibration
    stays: fitted to loose labels it flattens the scores, and repeats of an action then merge.
    """
    if base.manifest.architecture.head != "contrastive":
        raise InputError("only a model with the contrastive head can be fine-tuned")
    names = actions_in([*split.training, *split.validation])
    recipe = _recipe(base, steps, device, seed)
    vocabulary = Vocabulary(base)
    vocabulary.learn(names)
    objective = FineTuning(
        load_network(base),
        recipe,
        torch.from_numpy(np.stack([vocabulary.vector(name) for name in names])),
        torch.from_numpy(np.stack(list(base.vocabulary.values()))),
    )
    rehearsed = gather(recipe).training
    generated = _batcher(rehearsed, names, recipe, recipe.idle_share)

    as_it_was = Anticipator(base, OnnxBackend(base))
    training, validation = (
        [episode for take in takes for episode in _episodes(_without_rest(take, as_it_was))]
        for takes in (split.training, split.validation)
    )

    def learn(episodes: list[Episode], stage: str, number: int) -> ModelFolder:
        own = _own_batcher(episodes, names, recipe)

        def make_batch(step: int, rank: int, world_size: int) -> dict[str, Batch]:
            rng = np.random.default_rng([seed, number, step, rank])
            return {
                "own": own.draw(_BATCH, rng),
                "generated": generated.draw(_GENERATED_BATCH, rng),
            }

        with TemporaryDirectory(prefix="skaa") as scratch:
            fit(objective, make_batch, recipe.loop, Path(scratch) / stage)
        vectors = objective.cpu().action_vectors().detach().numpy()
        model = _tuned(base, objective.result(), dict(zip(names, vectors, strict=True)))
        if BACKGROUND in base.files:
            before, after, recorded = (
                OnnxBackend(base),
                TorchBackend(model, "cpu"),
                Pool(episodes, 1.0, "own"),
            )
            model.files[BACKGROUND] = background_after_tuning(
                base, before, after, rehearsed, recorded
            )
        return model

    interim = learn(training, "without the validation data", 0)
    decision, figures = _judged(interim, split.validation)
    model = learn(training + validation, "with everything", 1)
    return Outcome(_with(model, decision=decision), figures)


def _tuned(base: ModelFolder, network: Network, actions: dict[str, np.ndarray]) -> ModelFolder:
    vectors = {plain(name): vector for name, vector in actions.items()}
    model = _with(
        base,
        default_actions=list(actions),
        trained_actions=sorted({*base.manifest.trained_actions, *vectors}),
        training_data=list(dict.fromkeys([*base.manifest.training_data, _OWN])),
    )
    files = base.files | {WEIGHTS: safetensors.torch.save(network.state_dict())}
    # The sample is the old encoder's, and has none of the user's actions.
    return replace(model, files=files, vocabulary=base.vocabulary | vectors, sample=None)


def _with(model: ModelFolder, **fields: object) -> ModelFolder:
    return replace(model, manifest=model.manifest.model_copy(update=fields))


def _recipe(base: ModelFolder, steps: int, device: Device, seed: int) -> Recipe:
    half = max(steps // 2, 1)
    return Recipe(
        output=Path(),
        generated=GeneratedSource(repeats=1, idle=150),
        default_actions=base.manifest.default_actions,
        architecture=base.manifest.architecture,
        sampling=base.manifest.sampling,
        loop=LoopSettings(
            steps=half,
            learning_rate=_LEARNING_RATE,
            warmup_steps=half // 10,
            clip_norm=3.0,
            seed=seed,
            device=device,
            checkpoint_every=half,
        ),
    )


def _own_batcher(episodes: list[Episode], names: list[str], recipe: Recipe) -> Batcher:
    """Idle is drawn about as often as it was recorded, so that the probabilities suit a stream."""
    acting = sum(e.last - e.first for e in episodes if e.acting)
    if not acting:
        raise InputError("labels must last 0.2 s or more, with the person in view")
    idle_share = 1 - acting / sum(episode.last - episode.first for episode in episodes)
    batcher = _batcher([Pool(episodes, 1.0, "own")], names, recipe, min(max(idle_share, 0.2), 0.7))
    # Never mirrored: two signals may differ only in their side, and their names need not say so.
    batcher.augmentation = recipe.augmentation.model_copy(update={"mirror": 0.0})
    return batcher


def _without_rest(take: Take, base: Anticipator) -> Take:
    """Labels less the rest at their ends, which would teach that standing still is acting.

    A label that the base model sees as nothing but rest is left whole.
    """
    trace = replay(base, take.track, (), take.scene)
    is_acting = np.array([prediction.idle < 0.5 for prediction in trace.predictions], bool)
    labels = []
    for label in take.labels:
        acting = trace.stamps[
            is_acting & (trace.stamps >= label.start) & (trace.stamps <= label.end)
        ]
        is_long_enough = len(acting) and acting[-1] - acting[0] > _LEAST_KEPT * (
            label.end - label.start
        )
        labels.append(replace(label, start=acting[0], end=acting[-1]) if is_long_enough else label)
    return replace(take, labels=tuple(labels))


def _episodes(take: Take) -> list[Episode]:
    clip = Clip(take.recording.name, take.person, (take.track,), take.labels)
    return [
        Episode(episode.track, episode.first, episode.last, 0.0)
        if episode.is_aftermath
        else episode
        for episode in episodes_of(clip, "timed", lambda _: False, False)
    ]


def _batcher(pools: list[Pool], names: list[str], recipe: Recipe, idle_share: float) -> Batcher:
    corpus = Corpus(pools, idle_share, False)
    script = Script(corpus, None, list(map(plain, names)))
    return Batcher(corpus, script, recipe.sampling, recipe.augmentation, 1.0)


def _judged(model: ModelFolder, takes: Sequence[Take]) -> tuple[Decision, Figures]:
    """A model with no background has one threshold, which moves only for a clearly better F1."""
    anticipator, decision = Anticipator(model, TorchBackend(model, "cpu")), model.manifest.decision
    traces = [replay(anticipator, take.track, take.labels, take.scene) for take in takes]
    if BACKGROUND in model.files:
        return decision, score_events(traces).figures()
    curve = trade_off(traces)
    best = max(figures["f1"] for figures in curve.values())
    chance = sum(len(take.labels) for take in takes) ** -0.5  # about two standard errors
    good = [threshold for threshold in curve if curve[threshold]["f1"] >= best - chance]
    chosen = min(good, key=lambda threshold: abs(threshold - decision.threshold))
    return decision.model_copy(update={"threshold": chosen}), curve[chosen]
