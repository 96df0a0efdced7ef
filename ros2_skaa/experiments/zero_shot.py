"""Zero-shot anticipation (Wang et al.): name unseen classes from the first part of each clip."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ros2_skaa.data.sets import ntu
from ros2_skaa.data.splits import class_split
from ros2_skaa.errors import InputError
from ros2_skaa.experiments.clip_encoder import ClipEncoder
from ros2_skaa.experiments.clip_training import Classifier, ClipTrainer
from ros2_skaa.experiments.examples import Examples, load_examples
from ros2_skaa.experiments.settings import Outcome, Workspace, ZeroShot, confusion_of, percent_right
from ros2_skaa.model.heads import MutualInformationHead
from ros2_skaa.training.paper_losses import information_losses, mask_keyframes
from ros2_skaa.training.text_cache import cached_embeddings

_VALIDATION_CLIPS = 1000


class TextAligned(nn.Module):
    """The paper's model and its loss, equation 6. With `pretraining`, the encoder is frozen."""

    seen_text: Tensor

    def __init__(self, cell: ZeroShot, encoder: ClipEncoder, seen_text: Tensor) -> None:
        super().__init__()
        self.cell, self.encoder = cell, encoder
        if cell.pretraining:
            encoder.requires_grad_(False)
        self.head = MutualInformationHead(encoder.width, seen_text.shape[1], hidden=cell.scorer)
        self.register_buffer("seen_text", seen_text)

    def train(self, mode: bool = True) -> "TextAligned":
        super().train(mode)
        if self.cell.pretraining:
            self.encoder.encoder.eval()  # frozen includes batch norm's statistics
        return self

    def logits(self, text: Tensor, clips: Tensor) -> Tensor:
        vectors = self.head.action_vectors(text.to(clips.device))
        return self.head(self.encoder(*self.encoder.prepare(clips)), vectors)

    def forward(self, batch: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
        (clips, labels), cell = batch, self.cell
        joints, present = self.encoder.prepare(clips)
        if cell.keyframe_weight:
            masked, left = mask_keyframes(
                joints.flatten(0, 1), present.flatten(0, 1), cell.keyframes
            )
            joints = torch.cat([joints, masked.view_as(joints)])
            present = torch.cat([present, left.view_as(present)])
        whole, *without_keyframes = self.encoder(joints, present).split(len(labels))
        # The batch is shuffled, so its neighbours are a random draw of mismatched classes.
        asked = torch.stack([labels.roll(shift) for shift in range(cell.negatives + 1)])
        vectors = nn.functional.embedding(asked, self.head.action_vectors(self.seen_text))
        weakened, is_negative = next(iter(without_keyframes), None), asked[1:] != labels
        losses = information_losses(
            self.head, whole, weakened, vectors, is_negative, cell.keyframe_margin
        )
        total = losses["information"] + cell.keyframe_weight * losses.get("keyframes", 0)
        return losses | {"loss": total}


class ZeroShotRun:
    def __init__(self, cell: ZeroShot, workspace: Workspace) -> None:
        self.cell, self.workspace, self.trainer = cell, workspace, ClipTrainer(cell, workspace)
        if cell.keyframe_weight and cell.keyframes >= cell.frames:
            raise InputError(
                f"keyframes: masking {cell.keyframes} leaves none of {cell.frames} frames"
            )
        if cell.schedule.decay == "plateau" and not cell.validation_classes:
            raise InputError("schedule.decay: plateau needs validation_classes")
        find_split = ntu.class_split if cell.data.set in ntu.CLASS_COUNTS else class_split
        split = find_split(cell.data.set, cell.unseen)
        training, test = load_examples(cell.data, workspace)
        seen = [name for name in training.classes if name not in split.withheld]
        if cell.validation_classes == 1 or cell.validation_classes > len(seen) - 2:
            raise InputError(f"validation_classes must be 0, or from 2 to {len(seen) - 2}")
        aside = (
            np.random.default_rng(cell.seed).permutation(seen)[: cell.validation_classes].tolist()
        )
        self.training = training.of_classes(set(seen) - set(aside))
        self.validation = training.of_classes(aside)
        self.test = test.of_classes(split.unseen)
        if not (len(self.training) and len(self.test)):
            raise InputError(f"{cell.data.set}: split {cell.unseen} leaves a side with no clips")
        self._new_encoder()  # wrong options must fail before anything trains
        embeddings = cached_embeddings(cell.text_model, training.classes)
        self._texts = dict(zip(training.classes, embeddings, strict=True))

    def run(self, folder: Path) -> Outcome:
        cell, test = self.cell, self.test
        predicted: dict[float, np.ndarray] = {}
        for ratios in (
            [(ratio,) for ratio in cell.ratios] if cell.model_per_ratio else [cell.ratios]
        ):
            model = self._train(ratios, folder / str(ratios[0]) if cell.model_per_ratio else folder)
            predicted |= {ratio: self._predict(model, test, ratio) for ratio in ratios}
        figures = {str(ratio): percent_right(test.labels, p) for ratio, p in predicted.items()}
        figures["mean"] = float(np.mean(list(figures.values())))
        figures["chance"] = 100 / len(test.classes)
        confusion = confusion_of(test.labels, predicted[max(predicted)], len(test.classes))
        return Outcome(classes=list(test.classes), figures=figures, confusion=confusion)

    def _new_encoder(self) -> ClipEncoder:
        torch.manual_seed(self.cell.seed)
        return ClipEncoder(self.cell, self.workspace.config_folder)

    def _train(self, ratios: Sequence[float], folder: Path) -> TextAligned:
        cell, encoder, seen = self.cell, self._new_encoder(), self.training
        if cell.pretraining:
            classifier = Classifier(encoder, len(seen.classes))
            self.trainer.train(classifier, seen, cell.pretraining, folder / "pretraining", ratios)
            torch.manual_seed(cell.seed)  # as after a resume that skips the pretraining
        model = TextAligned(cell, encoder, self._text_of(seen))
        validate = partial(self._validate, model, ratios) if len(self.validation) else None
        self.trainer.train(model, seen, cell.schedule, folder, ratios, validate, bool(validate))
        return model

    def _validate(self, model: TextAligned, ratios: Sequence[float]) -> dict[str, float]:
        count = len(self.validation)
        sample = self.validation.where(np.arange(0, count, max(1, count // _VALIDATION_CLIPS)))
        right = [percent_right(sample.labels, self._predict(model, sample, r)) for r in ratios]
        return {"loss": 100 - float(np.mean(right))}

    def _predict(self, model: TextAligned, examples: Examples, ratio: float) -> np.ndarray:
        logits = partial(model.logits, self._text_of(examples))
        return self.trainer.score(logits, examples, ratio).argmax(1).numpy()

    def _text_of(self, examples: Examples) -> Tensor:
        return torch.from_numpy(np.stack([self._texts[name] for name in examples.classes]))
