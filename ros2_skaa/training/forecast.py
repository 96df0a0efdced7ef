"""Trains the network of `stream.forecast`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy
import torch
from pytorch_optimizer import SOAP
from torch import Tensor, nn

from ros2_skaa.data.clips import Clip
from ros2_skaa.data.generated import scenes
from ros2_skaa.data.generated.lexicon import load_lexicon
from ros2_skaa.data.reaches import reaches_in
from ros2_skaa.data.sets import load_set
from ros2_skaa.skeleton.convert import mirror
from ros2_skaa.skeleton.layouts import BODY15
from ros2_skaa.skeleton.recording import Track
from ros2_skaa.stream import forecast as net
from ros2_skaa.stream.sampling import interpolate

GENERATED = "generated"
SHARES = {
    "kinder_gator": 20,
    "utd_mhad": 7,
    "kard": 7,
    "nw_ucla": 3,
    "utkinect": 3,
    "sbu": 9,
    "precog": 2,
    "smartfall": 5,
    "reactidle": 1,
    "cmu": 17,
    "dynamic_handover": 10,
    GENERATED: 20,
}
COVERAGE = 0.9  # of the radii
_WIDTHS = (192, 192, 128)
_STEPS, _BATCH, _LEARNING_RATE = 3000, 1024, 0.006
_GENERATED_TRACKS = 4000
# Radii must hold for movements that are new, so they are set on whole actions left out of these.
_VARIED, _CALIBRATING = ("kinder_gator", "utd_mhad", "kard", "cmu", GENERATED), 14  # one action in
_REACH_WEIGHT = 4  # a frame of a reach is drawn this much more often, as they are rare
_BACKWARDS = 0.1  # of tracks, for movements that no set has
_AHEAD = np.array(net.HORIZONS) * net.RATE  # frames
_LEGS, _LOWER_BODY = (
    [index for index, joint in enumerate(BODY15.joints) if joint.endswith(parts)]
    for parts in (("knee", "ankle"), ("knee", "ankle", "hip", "pelvis"))
)
_LOSABLE = np.array([not joint.endswith(("neck", "shoulder")) for joint in BODY15.joints])


def is_for_testing(name: str, clip: Clip) -> bool:
    """Every fifth take of `dynamic_handover`, and SBU's people 1 and 7."""
    if name == "dynamic_handover":
        return clip.subject.endswith(("0", "5"))
    return name == "sbu" and any(person in clip.subject for person in ("s01", "s07"))


def train_forecast(
    data_root: Path, seed: int = 0, steps: int = _STEPS, shares: Mapping[str, float] = SHARES
) -> bytes:
    """The content of a model folder's forecast file. `shares` names the sets to learn from."""
    rng = np.random.default_rng(seed)
    tracks: dict[str, list[Track]] = defaultdict(list)
    held_out: dict[str, list[Track]] = defaultdict(list)
    for name in shares:
        labelled = list(_tracks(name, data_root, rng))
        actions = sorted({action for action, _ in labelled}) if name in _VARIED else []
        calibrating = set(actions[1 + seed % 8 :: _CALIBRATING])
        for action, track in labelled:
            (held_out if action in calibrating else tracks)[name].append(track)
    motion = _Motion(tracks, shares, rng)

    spread = motion.draw(4 * _BATCH).inputs.std(0).clamp(min=0.02)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        layers = [nn.Linear(*sizes) for sizes in pairwise((net.INPUTS, *_WIDTHS, net.OUTPUTS))]
    network = nn.Sequential(*(part for layer in layers for part in (layer, nn.ReLU())))[:-1]
    optimizer = SOAP(
        network.parameters(),
        _LEARNING_RATE,
        (0.9, 0.97),
        weight_decay=0.2,
        precondition_frequency=40,
    )
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min((step + 1) / 50, 1 - step / steps)
        batch = motion.draw(_BATCH)
        optimizer.zero_grad()
        _loss(network(batch.inputs / spread), batch).backward()
        optimizer.step()

    with torch.no_grad():
        layers[0].weight /= spread
        batch = _Motion(held_out, shares, rng).draw(20 * _BATCH)
        outputs = network(batch.inputs)
        excess = _misses(outputs, batch)[:, : net.MOVES.stop // 3].log() - outputs[:, net.LOG_RADII]
        layers[-1].bias[net.LOG_RADII] += excess.nanquantile(COVERAGE, 0)
    tensors = {}
    for number, layer in enumerate(layers):
        tensors[f"{number}.weight"] = layer.weight.detach().T.contiguous().half().numpy()
        tensors[f"{number}.bias"] = layer.bias.detach().numpy()
    return safetensors.numpy.save(tensors)


def _tracks(name: str, data_root: Path, rng: np.random.Generator) -> Iterator[tuple[str, Track]]:
    """Each with the name of its action."""
    if name != GENERATED:
        for clip in load_set(name, data_root):
            if not is_for_testing(name, clip):
                action = clip.labels[0].action if clip.labels else ""
                yield from ((action, track) for track in clip.tracks if np.ptp(track.stamps) > 1)
        return
    lexicon = load_lexicon()
    for number in rng.integers(len(lexicon), size=_GENERATED_TRACKS):
        yield lexicon[number].names[0], scenes.perform(lexicon[number], rng).track


class _Batch(NamedTuple):
    inputs: Tensor
    moves: Tensor  # [N, points x horizons + sides, 3]; NaN where unknown, or not reaching
    seconds_left: Tensor  # [N, side]; NaN where not reaching


class _Motion:
    """All tracks end to end at the network's rate, each at a pace of its own and also mirrored."""

    def __init__(
        self,
        tracks: Mapping[str, list[Track]],
        shares: Mapping[str, float],
        rng: np.random.Generator,
    ) -> None:
        self._rng = rng
        pieces, weights = [], []
        for name, recorded in tracks.items():
            own = [self._resampled(track, flip) for track in recorded for flip in (False, True)]
            interest = np.concatenate([_interest(joints) for joints in own])
            weights.append(interest * shares[name] / interest.sum())
            pieces += own
        self._joints = np.concatenate(pieces)
        lengths = np.array([len(joints) for joints in pieces])
        starts = lengths.cumsum() - lengths
        self._first, self._last = starts.repeat(lengths), (starts + lengths - 1).repeat(lengths)
        self._reach_end = np.full((len(self._joints), 2), -1)
        for start, joints in zip(starts, pieces, strict=True):
            for reach in reaches_in(Track(np.arange(len(joints)) / net.RATE, joints)):
                frames = slice(start + reach.first + 1, start + reach.last)
                self._reach_end[frames, reach.side] = start + reach.last
        is_reaching = (self._reach_end >= 0).any(1)
        self._cumulative = np.cumsum(
            np.concatenate(weights) * np.where(is_reaching, _REACH_WEIGHT, 1)
        )
        self._noise = rng.standard_normal((8192, len(net.LAGS), 15, 3), np.float32)
        # Half of it lasts from frame to frame, and one camera's guess at distance wanders.
        self._noise += 0.6 * self._noise[::-1].cumsum(1)
        self._noise[::2] += self._noise[1::2, :, :1] * np.array([1, 1, 0.3], np.float32)

    def _resampled(self, track: Track, mirrored: bool) -> np.ndarray:
        pace, size = np.exp(self._rng.normal(0, (0.2, 0.06))).tolist()
        times = np.arange(track.stamps[0], track.stamps[-1], pace / net.RATE)
        joints = interpolate(track.stamps, track.joints, times) * size
        joints = joints[::-1] if self._rng.random() < _BACKWARDS else joints
        return mirror(joints) if mirrored else joints

    def draw(self, count: int) -> _Batch:
        rng, joints = self._rng, self._joints
        now = self._cumulative.searchsorted(rng.random(count) * self._cumulative[-1])
        # Some people come into view in mid-movement.
        late = np.where(rng.random(count) < 0.1, now - rng.integers(3, 30, count), 0)
        first = np.maximum(self._first[now], late)
        poses = joints[np.maximum(now[:, None] - net.LAG_FRAMES, first[:, None])]
        level = (0.003 * rng.lognormal(0, 0.9, (count, 1, 1, 1))).clip(max=0.025).astype("f")
        poses += level * self._noise[rng.integers(len(self._noise), size=count)]
        hidden = rng.random(count)
        poses[np.argwhere(hidden < 0.2), :, _LEGS] = np.nan
        poses[np.argwhere(hidden < 0.08), :, _LOWER_BODY] = np.nan
        flickering = np.flatnonzero(hidden > 0.93)
        is_lost = (rng.random((len(flickering), len(net.LAGS), 15)) < 0.15) & _LOSABLE
        poses[flickering] = np.where(is_lost[..., None], np.nan, poses[flickering])
        inputs, axes = net.inputs_of(poses, (now - first) / net.RATE)

        points = np.array(net.POINTS)[:, None]
        around = [now[:, None, None] + side(_AHEAD).astype(int) for side in (np.floor, np.ceil)]
        before, after = (joints[frames.clip(max=len(joints) - 1), points] for frames in around)
        is_known = around[1] <= self._last[now, None, None]
        future = np.where(is_known[..., None], (before + after) / 2, np.nan)
        end = self._reach_end[now]
        ends = np.where(end[..., None] >= 0, joints[end, net.POINTS[:2]], np.nan)
        here = poses[:, 0, net.POINTS]
        moves = [(future - here[:, :, None]).reshape(count, -1, 3), ends - here[:, :2]]
        seconds = np.where(end >= 0, (end - now[:, None]) / net.RATE, np.nan)
        arrays = inputs, np.concatenate(moves, 1) @ axes.transpose(0, 2, 1), seconds
        return _Batch(*(torch.from_numpy(array).float() for array in arrays))


def _interest(joints: np.ndarray) -> np.ndarray:
    """How often to draw each frame: more where a wrist moves, and never without shoulders."""
    steps = np.linalg.norm(joints[3:, net.POINTS[:2]] - joints[:-3, net.POINTS[:2]], axis=-1)
    interest = 0.3 + np.minimum(np.nan_to_num(steps).max(1) / 0.1, 1)
    return np.r_[0, 0, 0, interest] * np.isfinite(joints[:, BODY15.index("neck"), 0])


def _misses(outputs: Tensor, batch: _Batch) -> Tensor:
    """Metres; NaN where the truth is unknown."""
    moves = outputs[:, : net.REACH_MOVES.stop].view_as(batch.moves)
    misses = ((moves - batch.moves.nan_to_num()).square().sum(-1) + 1e-6).sqrt()
    return misses.masked_fill(batch.moves[..., 0].isnan(), torch.nan)


def _loss(outputs: Tensor, batch: _Batch) -> Tensor:
    misses, reach_misses = _misses(outputs, batch).tensor_split([net.MOVES.stop // 3], 1)
    excess = (misses.detach().log() - outputs[:, net.LOG_RADII])[misses.isfinite()]
    radii = excess * (COVERAGE - (excess < 0).float())  # least at that quantile
    is_reaching = batch.seconds_left.isfinite()
    timing = (outputs[:, net.REACH_LOG_SECONDS] - batch.seconds_left.log())[is_reaching].abs()
    # A reach that is announced late is of no use, so a miss costs more than a false one.
    reaching = nn.functional.binary_cross_entropy_with_logits(
        outputs[:, net.REACH_LOGITS], is_reaching.float(), pos_weight=torch.tensor(2.0)
    )
    return (
        misses.nanmean()
        + 0.6 * reach_misses.nanmean()
        + 0.1 * radii.mean()
        + 0.1 * reaching
        + 0.01 * timing.mean()
    )
