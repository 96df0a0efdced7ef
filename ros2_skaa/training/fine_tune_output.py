"""A fine-tuned model as a folder, in memory or on disk."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import safetensors.torch

from ros2_skaa.model import folder
from ros2_skaa.model.export import write_model
from ros2_skaa.model.folder import ModelFolder
from ros2_skaa.model.manifest import Source
from ros2_skaa.model.network import Network, load_network
from ros2_skaa.model.vocabulary import plain

_OWN = Source(name="own recordings", credit="whoever fine-tuned this model", terms="theirs")


def fine_tuned(
    base: ModelFolder, network: Network, actions: dict[str, np.ndarray], **settings: object
) -> ModelFolder:
    """For the torch backend only: the graphs are still `base`'s. `settings` go in the manifest."""
    vectors = {plain(name): vector for name, vector in actions.items()}
    sources = [source for source in base.manifest.training_data if source != _OWN]
    manifest = base.manifest.model_copy(
        update={
            "default_actions": list(actions),
            "trained_actions": sorted({*base.manifest.trained_actions, *vectors}),
            "training_data": [*sources, _OWN],
            **settings,
        }
    )
    files = base.files | {folder.WEIGHTS: safetensors.torch.save(network.state_dict())}
    # The sample is the old encoder's, and has none of the user's actions.
    vocabulary = base.vocabulary | vectors
    return replace(base, manifest=manifest, files=files, vocabulary=vocabulary, sample=None)


def write(model: ModelFolder, path: Path) -> None:
    write_model(path, load_network(model), model.manifest, model.vocabulary, model.topics)
