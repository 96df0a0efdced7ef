"""Recognition of whole, trimmed clips: tables II and III of Liu et al."""

from pathlib import Path

import torch
from torch.nn import functional

from ros2_skaa.experiments.clip_encoder import ClipEncoder
from ros2_skaa.experiments.clip_training import Classifier, ClipTrainer
from ros2_skaa.experiments.examples import load_examples
from ros2_skaa.experiments.settings import Offline
from ros2_skaa.experiments.workspace import Outcome, Workspace, confusion_of, percent_right

_PLATEAU_CLIPS = 100


class OfflineRun:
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
