"""A fine-tuned model as a folder, in memory or on disk."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import safetensors.numpy
import safetensors.torch

from ros2_skaa.atomic import replacing
from ros2_skaa.model import folder
from ros2_skaa.model.export import write_model
from ros2_skaa.model.folder import ModelFolder
from ros2_skaa.model.manifest import Manifest, Source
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
    return replace(base, manifest=manifest, files=files, vocabulary=base.vocabulary | vectors)


def write(model: ModelFolder, path: Path) -> None:
    """No text embedding gives a learnt vector, so the vocabulary is put in after the export."""
    vectors = np.stack(list(model.vocabulary.values())).astype(np.float16)
    files = {
        folder.VOCABULARY: json.dumps(list(model.vocabulary), indent=0).encode(),
        folder.VECTORS: safetensors.numpy.save({"vocabulary": vectors, "topics": model.topics}),
    }
    any_text = {"": np.ones(model.manifest.text_width, np.float32)}
    with replacing(path) as draft:
        write_model(draft, load_network(model), model.manifest, any_text, model.topics)
        manifest = Manifest.model_validate_json((draft / folder.MANIFEST).read_bytes())
        manifest.files.update({name: folder.digest(content) for name, content in files.items()})
        files[folder.MANIFEST] = manifest.model_dump_json(indent=1).encode()
        for name, content in files.items():
            (draft / name).write_bytes(content)
