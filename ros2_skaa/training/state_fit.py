"""Fits the body reader, in about five minutes on one core.

python -m ros2_skaa.training.state_fit [FILE]

FILE is by default the one that the package ships. The data sets are in `SKAA_DATA`.
"""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor, nn
from tqdm import trange

from ros2_skaa.atomic import replacing
from ros2_skaa.folders import data_folder
from ros2_skaa.stream.body_reader import QUESTIONS, TICK, WEIGHTS, features_of
from ros2_skaa.training import state_examples
from ros2_skaa.training.state_examples import (
    ANY_GAIT,
    ANY_POSTURE,
    FALLING,
    KNEES,
    RATE,
    SITTING,
    STANDING,
    STEADY,
    STILL,
    Example,
)
from ros2_skaa.training.state_views import Views

_SHARES = {"generated": 27, "mocap": 23, "kinect": 18, "smartfall": 19, "films": 6}
_SHARES |= {"signals": 4, "gmdcsa24": 3}
_FILMED = ("films", "signals", "gmdcsa24")
_LENGTHS = (12, 24, 24, 24, 96)  # ticks: mostly first sightings, and some long stays
_BATCH = 3072  # ticks
_FROZEN = 0.05  # of sequences hold one pose, as a body does that only the camera moves
_ENTRY, _MEMORY = 96, 56
_ANSWERS = sum(QUESTIONS)


class TrainedReader(nn.Module):
    """`BodyReader`, over whole sequences."""

    def __init__(self) -> None:
        super().__init__()
        features = features_of(np.zeros((1, 2, 15, 3)), np.zeros(1)).shape[1]
        self.entry = nn.Linear(features, _ENTRY)
        self.recurrent = nn.GRU(_ENTRY, _MEMORY, batch_first=True)
        self.exit = nn.Linear(_MEMORY, _ANSWERS)

    def forward(self, features: Tensor) -> Tensor:
        """The logarithms of the chances."""
        logits = self.exit(self.recurrent(self.entry(features).relu())[0])
        return torch.cat([part.log_softmax(-1) for part in logits.split(QUESTIONS, -1)], -1)

    def stored(self) -> bytes:
        names = {
            f"recurrent.{part}_{source}_l0": f"{layer}.{part}"
            for part in ("weight", "bias")
            for source, layer in (("ih", "from_input"), ("hh", "from_memory"))
        }
        tensors = self.state_dict().items()
        return save({names.get(name, name): value.half().numpy() for name, value in tensors})


class Sequences:
    """Draws stretches of the examples at any pace. One that runs out plays backwards."""

    def __init__(self, pools: Mapping[str, Sequence[Example]], rng: np.random.Generator) -> None:
        examples = [example for pool in pools.values() for example in pool]
        self._rng, self._views = rng, Views(rng)
        self._joints = np.concatenate([example.joints for example in examples], dtype="f4")
        self._labels = np.concatenate([example.labels for example in examples])
        self._floors = np.array([example.floor for example in examples])
        self._is_filmed = np.array([name in _FILMED for name in pools for _ in pools[name]])
        self._starts = np.cumsum([0] + [len(example.labels) for example in examples])
        chances = [_SHARES[name] * _balanced(pool) for name, pool in pools.items()]
        self._cumulative = np.concatenate(chances).cumsum()

    def draw(self, count: int, ticks: int) -> tuple[Tensor, Tensor]:
        """[count, ticks, features], and which answers are not wrong."""
        rng = self._rng
        chosen = self._cumulative.searchsorted(rng.random(count) * self._cumulative[-1])
        example = self._starts.searchsorted(chosen, "right") - 1
        first = self._starts[example, None]
        last = self._starts[example + 1, None] - first - 1
        is_frozen = rng.random((count, 1)) < _FROZEN
        pace = np.exp(rng.uniform(-0.25, 0.18, (count, 1))) * TICK * RATE * ~is_frozen
        start = chosen[:, None] - first - pace * rng.uniform(0, ticks, (count, 1))
        start = start.clip(0, (last - pace * ticks).clip(0)) + 0.5 * rng.random((count, 1))
        place = last - abs((start + pace * np.arange(ticks + 1)) % (2 * last) - last)
        before = first + np.minimum(place.astype(int), last - 1)
        weight = (first + place - before).astype("f4")[..., None, None]
        joints = self._joints[before] * (1 - weight) + self._joints[before + 1] * weight
        labels = self._labels[before[:, 1:]]
        labels = np.where(is_frozen, labels & ANY_POSTURE | STILL | STEADY, labels)
        joints, floors = self._views(joints, self._floors[example], self._is_filmed[example])
        joints[:, 0] = np.nan  # nothing is known of the tick before the first
        pairs = np.stack([joints[:, :-1], joints[:, 1:]], axis=2).reshape(-1, 2, 15, 3)
        features = features_of(pairs, floors.repeat(ticks)).reshape(count, ticks, -1)
        # Nearly everyone who was filmed stands, so a camera's look alone must not come to say so.
        has_shown_legs = np.isfinite(joints[:, 1:, KNEES, 0]).any(axis=2).cumsum(axis=1) > 0
        may_sit = (self._is_filmed[example] & np.isnan(floors))[:, None] & ~has_shown_legs
        labels[may_sit & (labels & STANDING > 0) & (labels & STILL > 0)] |= SITTING
        labels[np.isfinite(joints[:, 1:, :, 0]).sum(axis=2) < 3] = -1  # out of sight
        allowed = labels[..., None] >> np.arange(_ANSWERS) & 1
        return torch.from_numpy(features), torch.from_numpy(allowed > 0)


def _balanced(pool: Sequence[Example]) -> np.ndarray:
    """Each frame's chance within its pool: rare labels count for more than their time."""
    labels = np.concatenate([example.labels for example in pool])
    is_sure = np.isin([labels & ANY_POSTURE, labels & ANY_GAIT], 1 << np.arange(_ANSWERS)).all(0)
    is_sure |= labels & (STEADY | FALLING) == FALLING
    weights = np.bincount(labels)[labels] ** -0.5 * np.where(is_sure, 1, 0.2)
    return weights / weights.sum()


def fit(pools: Mapping[str, Sequence[Example]], steps: int = 7000, seed: int = 0) -> TrainedReader:
    torch.manual_seed(seed)
    network, sequences = TrainedReader(), Sequences(pools, np.random.default_rng(seed))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, steps, pct_start=0.1)
    for step in trange(steps, disable=None):
        ticks = _LENGTHS[step % len(_LENGTHS)]
        features, allowed = sequences.draw(_BATCH // ticks, ticks)
        chances = network(features).exp() * allowed
        right = torch.stack([part.sum(-1) for part in chances.split(QUESTIONS, -1)])
        loss = -right.add(1e-3).log().sum(0).mean()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    return network


def main(file: str | Path = WEIGHTS) -> None:
    network = fit(state_examples.pools(data_folder(), np.random.default_rng(0)))
    with replacing(Path(file)) as draft:
        draft.write_bytes(network.stored())


if __name__ == "__main__":
    main(*sys.argv[1:])
