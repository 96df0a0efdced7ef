"""From a recipe to a model folder."""

import math
from pathlib import Path

import numpy as np
import torch
from scipy.cluster.vq import kmeans2

from ros2_skaa.errors import InputError
from ros2_skaa.model.export import check_replaceable, write_model
from ros2_skaa.model.manifest import Manifest
from ros2_skaa.model.network import Network
from ros2_skaa.model.offsets import SAMPLE_SIZE
from ros2_skaa.model.vocabulary import plain
from ros2_skaa.stream.action_list import check_names
from ros2_skaa.training.batches import WINDOWS_PER_EPISODE, Batch, Batcher
from ros2_skaa.training.calibration import calibrate
from ros2_skaa.training.corpus import Corpus
from ros2_skaa.training.hardware import to_device
from ros2_skaa.training.loop import fit
from ros2_skaa.training.material import Material, Pool, gather
from ros2_skaa.training.objective import StreamObjective
from ros2_skaa.training.recipe import Recipe
from ros2_skaa.training.script import Script

_VALIDATION_BATCHES = 16
_TOPICS = 192


def train(recipe: Recipe, material: Material | None = None) -> Path:
    """Train, or resume, and return the model folder. `material` replaces the recipe's sources."""
    target = recipe.output / "model"
    check_replaceable(target)
    if recipe.level_words and recipe.architecture.head != "contrastive":
        raise InputError("level_words needs the contrastive head")
    material = material or gather(recipe)
    if not material.training:
        raise InputError("there is nothing to train on: name `sets` or `generated`")
    defaults = recipe.default_actions or sorted(material.classes)
    check_names(defaults)
    classes = list(dict.fromkeys(map(plain, [*sorted(material.classes), *defaults])))
    if not classes:
        raise InputError("no recorded action is labelled, so set `default_actions`")
    batcher = _batcher(recipe, material, material.training, classes)
    held_out: list[Batch] = []
    if material.validation:
        checker = _batcher(recipe, material, material.validation, classes)
        rng = np.random.default_rng(0)
        held_out = [checker.draw(recipe.batch, rng) for _ in range(_VALIDATION_BATCHES)]

    torch.manual_seed(recipe.loop.seed)
    embeddings = batcher.script.embeddings
    network = Network(recipe.architecture, recipe.sampling.frames, embeddings.shape[1])
    objective = StreamObjective(network, recipe)

    def make_batch(step: int, rank: int, world_size: int) -> Batch:
        rng = np.random.default_rng([recipe.loop.seed, step, rank])
        return batcher.draw(max(recipe.batch // world_size, 4), rng)

    def validate() -> dict[str, float]:
        device = next(network.parameters()).device
        losses = [objective(to_device(batch, device)) for batch in held_out]
        return {
            name: float(np.mean([loss[name].item() for loss in losses if name in loss]))
            for name in losses[0]
        }

    after_training = {"calibration", "decision", "level_words"}
    identity = recipe.model_dump(
        mode="json", exclude={"loop", "output", "data_root", *after_training}
    )
    if fit(
        objective, make_batch, recipe.loop, recipe.output, validate if held_out else None, identity
    ):
        network.cpu()
        manifest = Manifest(
            architecture=recipe.architecture,
            sampling=recipe.sampling,
            calibration=calibrate(network, held_out, recipe.calibration)
            if held_out
            else recipe.calibration,
            decision=recipe.decision,
            default_actions=defaults,
            trained_actions=sorted(set(map(plain, material.classes))),
            text_width=embeddings.shape[1],
            training_data=material.credits,
        )
        numbers = batcher.script.numbers
        stored = [name for name in [*classes, *batcher.script.known_names] if name in numbers]
        texts = torch.from_numpy(embeddings[[numbers[name] for name in stored]])
        vectors = network.head.action_vectors(texts).detach().numpy()
        vocabulary = dict(zip(stored, vectors, strict=True))
        sample = _sample(network, batcher) if recipe.level_words else None
        write_model(target, network, manifest, vocabulary, _topics(embeddings), sample)
    return target


def _batcher(recipe: Recipe, material: Material, pools: list[Pool], classes: list[str]) -> Batcher:
    architecture = recipe.architecture
    text_model = architecture.text_model if architecture.reads_text else None
    corpus = Corpus(
        pools, recipe.idle_share, architecture.reads_text and recipe.losses.captions > 0
    )
    script = Script(corpus, text_model, classes, material.words_only)
    return Batcher(
        corpus, script, recipe.sampling, recipe.augmentation, recipe.losses.foreign_names
    )


@torch.no_grad()
def _sample(network: Network, batcher: Batcher) -> np.ndarray:
    """Windows of acting people, each from another episode."""
    rng, windows = np.random.default_rng(0), list[np.ndarray]()
    while len(windows) < SAMPLE_SIZE:
        batch = batcher.draw(SAMPLE_SIZE, rng)
        drawn, acting = (batch[key][::WINDOWS_PER_EPISODE] for key in ("windows", "acting"))
        windows.extend(drawn[acting == 1])
    encoded = network.encode(torch.from_numpy(np.stack(windows[:SAMPLE_SIZE])))
    return network.head.linear_form(encoded).numpy()


def _topics(embeddings: np.ndarray) -> np.ndarray:
    """Unit centres of the training texts, by which a user's text is judged to be on topic."""
    if len(embeddings) <= _TOPICS:
        return embeddings
    sample = embeddings[:: math.ceil(len(embeddings) / 10_000)]
    centres, _ = kmeans2(sample, sample[:: len(sample) // _TOPICS][:_TOPICS], minit="matrix")
    return centres / np.linalg.norm(centres, axis=1, keepdims=True)
