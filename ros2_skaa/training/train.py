"""From a recipe to a model folder."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy.cluster.vq import kmeans2

from ros2_skaa.data.sets import SETS
from ros2_skaa.errors import InputError
from ros2_skaa.model.export import check_replaceable, write_model
from ros2_skaa.model.folder import BACKGROUND, FORECAST, ModelFolder, read_model
from ros2_skaa.model.manifest import Manifest
from ros2_skaa.model.network import Network, TorchBackend, load_network
from ros2_skaa.model.vocabulary import plain
from ros2_skaa.stream.action_list import check_names
from ros2_skaa.training import forecast
from ros2_skaa.training.background import background_of
from ros2_skaa.training.batches import Batch, Batcher
from ros2_skaa.training.calibration import calibrate
from ros2_skaa.training.corpus import Corpus, Pool
from ros2_skaa.training.hardware import join_workers, to_device
from ros2_skaa.training.loop import fit
from ros2_skaa.training.material import Material, credit_of, gather
from ros2_skaa.training.objective import StreamObjective
from ros2_skaa.training.recipe import Recipe
from ros2_skaa.training.script import Script, Wording

_VALIDATION_BATCHES = 16
_TOPICS = 192


def train(recipe: Recipe, material: Material | None = None) -> Path:
    """Train, or resume, and return the model folder. `material` replaces the recipe's sources."""
    target = recipe.output / "model"
    check_replaceable(target)
    if recipe.background and recipe.architecture.head == "mutual_information":
        raise InputError("background needs the contrastive or the closed_set head")
    start = _starting_model(recipe)
    material = material or gather(recipe)
    if not material.training:
        raise InputError("there is nothing to train on: name `sets` or `generated`")
    defaults = recipe.default_actions or sorted(material.classes)
    check_names(defaults)
    classes = list(dict.fromkeys(map(plain, [*sorted(material.classes), *defaults])))
    if not classes:
        raise InputError("no recorded action is labelled, so set `default_actions`")
    device = join_workers(recipe.loop.device).device
    batcher = _batcher(recipe, material, material.training, classes)
    held_out: list[Batch] = []
    if material.validation:
        checker = _batcher(recipe, replace(material, paraphrases=[]), material.validation, classes)
        rng = np.random.default_rng(0)
        held_out = [checker.draw(recipe.batch, rng) for _ in range(_VALIDATION_BATCHES)]

    torch.manual_seed(recipe.loop.seed)
    embeddings = batcher.script.embeddings.numpy()
    network = Network(recipe.architecture, recipe.sampling.frames, embeddings.shape[1])
    if start:
        network.load_state_dict(load_network(start).state_dict())
    batcher.to(device)
    objective = StreamObjective(network, recipe)

    def make_batch(step: int, rank: int, world_size: int) -> Batch:
        rng = np.random.default_rng([recipe.loop.seed, step, rank])
        return batcher.draw(max(recipe.batch // world_size, 4), rng)

    def validate() -> dict[str, float]:
        losses = [objective(to_device(batch, device)) for batch in held_out]
        return {
            name: float(np.mean([loss[name].item() for loss in losses if name in loss]))
            for name in losses[0]
        }

    after_training = {"calibration", "decision", "background", "forecast", "hand_actions"}
    identity = recipe.model_dump(
        mode="json", exclude={"loop", "output", "data_root", *after_training}
    )
    if fit(
        objective, make_batch, recipe.loop, recipe.output, validate if held_out else None, identity
    ):
        network.cpu()
        inherited = list(start.manifest.training_data if start else [])
        inherited += [
            credit_of(name) for name in forecast.SHARES if recipe.forecast and name in SETS
        ]
        manifest = Manifest(
            layout="body15_hands" if recipe.architecture.hands else "body15",
            architecture=recipe.architecture,
            sampling=recipe.sampling,
            calibration=calibrate(network, held_out, recipe.calibration)
            if held_out
            else recipe.calibration,
            decision=recipe.decision,
            default_actions=defaults,
            trained_actions=sorted(set(map(plain, material.classes))),
            alarms=recipe.alarms,
            hand_actions=recipe.hand_actions,
            text_width=embeddings.shape[1],
            training_data=list(dict.fromkeys([*material.credits, *inherited])),
        )
        numbers = batcher.script.numbers
        stored = [name for name in [*classes, *batcher.script.known_names] if name in numbers]
        texts = torch.from_numpy(embeddings[[numbers[name] for name in stored]])
        vectors = network.head.action_vectors(texts).detach().numpy()
        vocabulary = dict(zip(stored, vectors, strict=True))
        extras: dict[str, bytes] = {}
        if recipe.background:
            extras[BACKGROUND] = background_of(TorchBackend(network, "cpu"), manifest, material)
        if recipe.forecast:
            kept = start.files.get(FORECAST) if start else None
            extras[FORECAST] = kept or forecast.train_forecast(recipe.data_root, recipe.loop.seed)
        write_model(target, network, manifest, vocabulary, _topics(embeddings), extras)
    return target


def _starting_model(recipe: Recipe) -> ModelFolder | None:
    if recipe.start_from is None:
        return None
    model = read_model(recipe.start_from)
    if (model.manifest.architecture, model.manifest.sampling) != (
        recipe.architecture,
        recipe.sampling,
    ):
        raise InputError(f"start_from: {recipe.start_from} has another architecture or sampling")
    return model


def _batcher(recipe: Recipe, material: Material, pools: list[Pool], classes: list[str]) -> Batcher:
    architecture = recipe.architecture
    text_model = architecture.text_model if architecture.reads_text else None
    corpus = Corpus(
        pools, recipe.idle_share, architecture.reads_text and recipe.losses.captions > 0
    )
    listed = (recipe.default_actions or []) if recipe.losses.listed else []
    wording = Wording(
        material.words_only, material.paraphrases, listed, recipe.signals, recipe.alarms
    )
    script = Script(corpus, text_model, classes, wording)
    return Batcher(
        corpus, script, recipe.sampling, recipe.augmentation, recipe.losses.foreign_names
    )


def _topics(embeddings: np.ndarray) -> np.ndarray:
    """Unit centres of the training texts, by which a user's text is judged to be on topic."""
    if len(embeddings) <= _TOPICS:
        return embeddings
    sample = embeddings[:: math.ceil(len(embeddings) / 10_000)]
    centres, _ = kmeans2(sample, sample[:: len(sample) // _TOPICS][:_TOPICS], minit="matrix")
    return centres / np.linalg.norm(centres, axis=1, keepdims=True)
