"""The one training loop: schedules, checkpoints, resume, curves and several processes."""

import json
import math
import pickle
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from pytorch_optimizer import SOAP
from torch import nn
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from ros2_skaa.atomic import replacing
from ros2_skaa.errors import InputError
from ros2_skaa.training.hardware import Worker, join_workers, to_device

CHECKPOINT = "checkpoint.pt"
_LOG_EVERY = 10
_FREE_ON_RESUME = {"device", "checkpoint_every"}

MakeBatch = Callable[[int, int, int], Any]  # (step, rank, world size) -> this process's share
Validate = Callable[[], Mapping[str, float]]


class LoopSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    steps: int = Field(gt=0)
    learning_rate: float = Field(1e-3, gt=0)
    min_learning_rate: float = Field(0.0, ge=0)
    weight_decay: float = Field(0.0, ge=0, description="AdamW's, on matrices only; 0 gives Adam")
    optimizer: Literal["adam", "soap"] = Field("adam", description="soap suits large batches")
    schedule: Literal["cosine", "plateau"] = "cosine"
    warmup_steps: int = Field(0, ge=0)
    plateau_patience: int = Field(5, ge=0, description="validations before the rate is halved")
    clip_norm: float | None = Field(None, gt=0)
    seed: int = Field(0, ge=0)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "float32"] = "auto"
    checkpoint_every: int = Field(200, gt=0)
    validate_every: int = Field(200, gt=0)
    keep_best: bool = Field(False, description="end with the weights of least validation loss")


@dataclass
class _Progress:
    step: int = 0
    best_loss: float = math.inf
    best_weights: dict[str, torch.Tensor] | None = None
    stalled: int = 0  # validations since the last improvement or halving
    halvings: int = 0


def fit(
    objective: nn.Module,
    make_batch: MakeBatch,
    settings: LoopSettings,
    run_dir: Path,
    validate: Validate | None = None,
    config: Mapping[str, Any] | None = None,
) -> bool:
    """Train `objective` in place, from `run_dir`'s checkpoint if any, and leave it in eval mode.

    `objective(batch)` returns scalar losses by name, with the total under "loss". Seed torch
    before building it. A batch is arrays or tensors, nested in dicts, lists or tuples, and must
    depend on the seed and `make_batch`'s arguments alone, which makes a resumed run exact.
    `validate()` runs in eval mode and returns figures by name; the plateau schedule and
    `keep_best` minimise its "loss". `config` is whatever else defines the run, as JSON values: a
    checkpoint made under another is refused.

    Returns whether this process should write results: under torchrun, only one does.
    """
    if validate is None and (settings.keep_best or settings.schedule == "plateau"):
        raise InputError("keep_best and the plateau schedule need validation data")
    worker = join_workers(settings.device)
    run = _Run(objective.to(worker.device), settings, worker, run_dir / CHECKPOINT, config or {})
    run.resume()
    steps = range(run.progress.step, settings.steps)
    bar = tqdm(
        steps,
        run_dir.name,
        settings.steps,
        initial=steps.start,
        disable=not worker.leads,
        mininterval=1,
    )
    with _curves(run_dir, steps.start, worker.leads) as log, _flushing_denormals(), bar:
        objective.train()
        for step in bar:
            losses = run.train_step(make_batch)
            done, last = step + 1, step + 1 == settings.steps
            saves = last or done % settings.checkpoint_every == 0
            if saves or done % _LOG_EVERY == 0:
                figures = {name: loss.item() for name, loss in losses.items()}
                if not math.isfinite(figures["loss"]):
                    raise InputError(f"the loss is not finite at step {done}: lower learning_rate")
                log("train", figures | {"learning_rate": run.learning_rate(step)}, done)
                bar.set_postfix(loss=figures["loss"], refresh=False)
            if validate and (last or done % settings.validate_every == 0):
                log("validation", run.review(validate), done)
            if saves and worker.leads:
                run.save()
    if run.progress.best_weights:
        objective.load_state_dict(run.progress.best_weights)
    objective.eval()
    return worker.leads


def _optimizer(objective: nn.Module, settings: LoopSettings) -> torch.optim.Optimizer:
    trained = [weight for weight in objective.parameters() if weight.requires_grad]
    groups = [
        {"params": [w for w in trained if w.ndim > 1], "weight_decay": settings.weight_decay},
        {"params": [w for w in trained if w.ndim <= 1], "weight_decay": 0.0},
    ]
    if settings.optimizer == "adam":
        return torch.optim.AdamW(groups, settings.learning_rate, fused=True)
    # Joints and frames are strongly correlated, which Adam's steps do not allow for and SOAP's do.
    return SOAP(groups, settings.learning_rate, betas=(0.9, 0.97), precondition_frequency=30)


class _Run:
    """Everything that a checkpoint holds, and the operations that change it."""

    def __init__(
        self,
        objective: nn.Module,
        settings: LoopSettings,
        worker: Worker,
        checkpoint: Path,
        config: Mapping[str, Any],
    ) -> None:
        self.objective, self.settings, self.worker = objective, settings, worker
        self.checkpoint, self.progress = checkpoint, _Progress()
        self.identity = _flatten(json.loads(json.dumps(dict(config), default=str)))
        self.identity |= settings.model_dump(exclude=_FREE_ON_RESUME)
        self.parallel = worker.parallel(objective)
        self.half = worker.half_precision if settings.precision == "auto" else None
        self.scaler = torch.GradScaler(worker.device.type, enabled=self.half == torch.float16)
        self.optimizer = _optimizer(objective, settings)

    def learning_rate(self, step: int) -> float:
        settings = self.settings
        top, floor, warmup = (
            settings.learning_rate,
            settings.min_learning_rate,
            settings.warmup_steps,
        )
        if step < warmup:
            return top * (step + 1) / warmup
        if settings.schedule == "plateau":
            return max(floor, top * 0.5**self.progress.halvings)
        angle = math.pi * (step - warmup) / (settings.steps - warmup)
        return floor + (top - floor) * (1 + math.cos(angle)) / 2

    def train_step(self, make_batch: MakeBatch) -> Mapping[str, torch.Tensor]:
        step, worker = self.progress.step, self.worker
        # Seeding every step makes dropout repeat after a resume, with no generator state to save.
        sequence = np.random.SeedSequence([self.settings.seed, step, worker.rank])
        worker.seed(int(sequence.generate_state(1)[0]))
        batch = to_device(make_batch(step, worker.rank, worker.world_size), worker.device)
        for group in self.optimizer.param_groups:
            group["lr"] = self.learning_rate(step)
        with torch.autocast(worker.device.type, self.half, enabled=self.half is not None):
            losses = self.parallel(batch)
        self.optimizer.zero_grad()
        self.scaler.scale(losses["loss"]).backward()
        if self.settings.clip_norm:
            self.scaler.unscale_(self.optimizer)
            nn.utils.clip_grad_norm_(self.objective.parameters(), self.settings.clip_norm)
        with _products_in(self.half):
            self.scaler.step(self.optimizer)
        self.scaler.update()
        self.progress.step += 1
        return losses

    def review(self, validate: Validate) -> Mapping[str, float]:
        self.objective.eval()
        with torch.no_grad():
            figures = self.worker.from_leader(validate)
        self.objective.train()
        progress = self.progress
        progress.stalled += 1
        if figures.get("loss", math.inf) < progress.best_loss:
            progress.best_loss, progress.stalled = float(figures["loss"]), 0
            if self.settings.keep_best:
                weights = self.objective.state_dict()
                progress.best_weights = {name: value.clone() for name, value in weights.items()}
        elif progress.stalled > self.settings.plateau_patience:
            progress.halvings, progress.stalled = progress.halvings + 1, 0
        return figures

    def save(self) -> None:
        state = {
            "identity": self.identity,
            "progress": asdict(self.progress),
            "weights": self.objective.state_dict(),
            "optimizer": self.optimizer.state_dict(),
            "scaler": self.scaler.state_dict(),
        }
        with replacing(self.checkpoint) as draft:
            torch.save(state, draft)

    def resume(self) -> None:
        state = self.worker.from_leader(self._read)  # other machines may not share the folder
        if state is None:
            return
        keys = sorted(self.identity | state["identity"])
        if changed := [key for key in keys if self.identity.get(key) != state["identity"].get(key)]:
            raise InputError(
                f"{self.checkpoint} was made with another {', '.join(changed)}: "
                "delete it or use another run folder"
            )
        try:
            self.objective.load_state_dict(state["weights"])
        except RuntimeError as error:
            raise InputError(f"{self.checkpoint} holds another network's weights") from error
        self.optimizer.load_state_dict(state["optimizer"])
        if state["scaler"]:
            self.scaler.load_state_dict(state["scaler"])
        self.progress = _Progress(**state["progress"])

    def _read(self) -> dict[str, Any] | None:
        if not self.checkpoint.exists():
            return None
        try:
            return torch.load(self.checkpoint, "cpu", weights_only=True)
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
            raise InputError(f"{self.checkpoint} is damaged: delete it to start again") from error


def _flatten(config: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in config.items():
        if isinstance(value, dict):
            flat |= _flatten(value, f"{prefix}{key}.")
        elif key not in _FREE_ON_RESUME:
            flat[prefix + key] = value
    return flat


@contextmanager
def _curves(
    run_dir: Path, start: int, writes: bool
) -> Iterator[Callable[[str, Mapping[str, float], int], None]]:
    if not writes:
        yield lambda *_: None
        return
    # Purging hides the points that a killed run logged after its last checkpoint.
    with closing(SummaryWriter(run_dir, purge_step=start + 1, flush_secs=20)) as writer:

        def log(section: str, figures: Mapping[str, float], step: int) -> None:
            for name, value in figures.items():
                writer.add_scalar(f"{section}/{name}", value, step)

        yield log


@contextmanager
def _products_in(half: torch.dtype | None) -> Iterator[None]:
    """SOAP's matrix products are a third of a step in float32, and need no such precision."""
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium" if half == torch.bfloat16 else before)
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """Tiny gradients otherwise take the CPU's slow path."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
