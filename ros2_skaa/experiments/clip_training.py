"""Training on trimmed clips by epochs, and scoring them in batches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ros2_skaa.errors import InputError
from ros2_skaa.experiments.clip_encoder import ClipEncoder
from ros2_skaa.experiments.examples import Examples, load_examples
from ros2_skaa.experiments.settings import (
    ClipCell,
    Offline,
    Outcome,
    Schedule,
    Workspace,
    confusion_of,
    percent_right,
)
from ros2_skaa.training.hardware import join_workers
from ros2_skaa.training.loop import LoopSettings, Validate, fit

_SCORING_BATCH = 128
_CHECKPOINT_EVERY = 500

_PLATEAU_CLIPS = 100


class Classifier(nn.Module):
    def __init__(self, encoder: ClipEncoder, classes: int, label_smoothing: float = 0) -> None:
        super().__init__()
        self.encoder, self.label_smoothing = encoder, label_smoothing
        self.head = nn.Linear(encoder.width, classes)

    def logits(self, clips: Tensor) -> Tensor:
        return self.head(self.encoder(*self.encoder.prepare(clips)))

    def forward(self, batch: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
        clips, labels = batch
        logits = self.logits(clips)
        return {
            "loss": functional.cross_entropy(logits, labels, label_smoothing=self.label_smoothing)
        }


@dataclass(frozen=True)
class ClipTrainer:
    cell: ClipCell
    workspace: Workspace

    def train(
        self,
        objective: nn.Module,
        examples: Examples,
        schedule: Schedule,
        run_dir: Path,
        ratios: Sequence[float] = (1.0,),
        validate: Validate | None = None,
        keep_best: bool = False,
    ) -> None:
        """Each clip is cut to one of `ratios`, drawn anew every epoch."""
        cell, size = self.cell, min(schedule.batch_size, len(examples))
        if size < 2 * join_workers(self.workspace.device).world_size:
            raise InputError(f"a batch of {size} clips leaves a process fewer than two")
        per_epoch = len(examples) // size

        def make_batch(step: int, rank: int, world_size: int) -> tuple[np.ndarray, np.ndarray]:
            epoch, place = divmod(step, per_epoch)
            order = np.random.default_rng([cell.seed, 0, epoch]).permutation(len(examples))
            chosen = order[place * size : (place + 1) * size][rank::world_size]
            chance = np.random.default_rng([cell.seed, 1, step])
            lost = chance.uniform(0, cell.augmentation.crop, (size, 2))
            spans = ([0, 1] + lost * [1, -1]) * chance.choice(ratios, (size, 1))
            clips = examples.resized(chosen, spans[rank::world_size], cell.frames, cell.data.people)
            return clips, examples.labels[chosen]

        settings = LoopSettings(
            steps=schedule.epochs * per_epoch,
            warmup_steps=schedule.warmup_epochs * per_epoch,
            learning_rate=schedule.learning_rate,
            min_learning_rate=schedule.min_learning_rate,
            weight_decay=schedule.weight_decay,
            schedule=schedule.decay,
            seed=cell.seed,
            device=self.workspace.device,
            checkpoint_every=_CHECKPOINT_EVERY,
            validate_every=per_epoch,
            keep_best=keep_best,
        )
        fit(objective, make_batch, settings, run_dir, validate, cell.model_dump())

    @torch.no_grad()
    def score(
        self, logits: Callable[[Tensor], Tensor], examples: Examples, ratio: float = 1.0
    ) -> Tensor:
        """[examples, classes], from the first `ratio` of each clip."""
        device, scores = join_workers(self.workspace.device).device, []
        for start in range(0, len(examples), _SCORING_BATCH):
            chosen = np.arange(start, min(start + _SCORING_BATCH, len(examples)))
            spans = np.tile([0, ratio], (len(chosen), 1))
            clips = examples.resized(chosen, spans, self.cell.frames, self.cell.data.people)
            scores.append(logits(torch.from_numpy(clips).to(device)).cpu())
        return torch.cat(scores)


class OfflineRun:
    """Recognition of whole, trimmed clips: tables II and III of Liu et al."""

    def __init__(self, cell: Offline, workspace: Workspace) -> None:
        self.cell, self.trainer = cell, ClipTrainer(cell, workspace)
        self.training, self.test = load_examples(cell.data, workspace)
        torch.manual_seed(cell.seed)
        encoder = ClipEncoder(cell, workspace.config_folder)
        self.model = Classifier(encoder, len(self.training.classes), cell.label_smoothing)

    def run(self, folder: Path) -> Outcome:
        schedule, test = self.cell.schedule, self.test
        watch = self._training_loss if schedule.decay == "plateau" else None
        self.trainer.train(self.model, self.training, schedule, folder, validate=watch)
        predicted = self.trainer.score(self.model.logits, test).argmax(1).numpy()
        return Outcome(
            classes=list(test.classes),
            figures={"accuracy": percent_right(test.labels, predicted)},
            confusion=confusion_of(test.labels, predicted, len(test.classes)),
        )

    def _training_loss(self) -> dict[str, float]:
        """The paper sets no clips aside for its plateau rule, and the test side must not steer."""
        count = len(self.training)
        sample = self.training.where(
            torch.arange(0, count, max(1, count // _PLATEAU_CLIPS)).numpy()
        )
        logits = self.trainer.score(self.model.logits, sample)
        return {"loss": functional.cross_entropy(logits, torch.from_numpy(sample.labels)).item()}
