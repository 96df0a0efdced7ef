"""From a batch of resized clips to one vector each. All of it runs on the training device."""

import math
import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ros2_skaa.errors import InputError
from ros2_skaa.experiments.settings import ClipCell
from ros2_skaa.experiments.st_gcn import StGcn
from ros2_skaa.model.body_frame import BodyFrame
from ros2_skaa.model.network import ENCODERS
from ros2_skaa.skeleton.layouts import BODY15, layout_named

# The shipped encoder takes `body15` alone.
_ENCODERS = {name: ENCODERS[name] for name in ENCODERS if name != "mirror_mlp"} | {"st_gcn": StGcn}


class ClipEncoder(nn.Module):
    """Encodes each person with the same network, and averages over those who are there."""

    def __init__(self, cell: ClipCell, config_folder: Path) -> None:
        super().__init__()
        self.layout, self.augmentation = layout_named(cell.data.layout), cell.augmentation
        if cell.normalise == "body_frame" and self.layout != BODY15:
            raise InputError(f"normalise: body_frame needs layout body15, not {self.layout.name}")
        self.body_frame = BodyFrame(cell.frames) if cell.normalise == "body_frame" else None
        build = _find_encoder(cell.encoder, config_folder)
        try:
            self.encoder = build(self.layout, cell.frames, **cell.encoder_options)
        except (TypeError, RuntimeError) as error:
            raise InputError(f"encoder_options: {str(error).splitlines()[0]}") from error
        self.width: int = self.encoder.width

    def prepare(self, clips: Tensor) -> tuple[Tensor, Tensor]:
        """[B, M, T, V, C] with NaN -> joints with zeros for the missing, and present."""
        with torch.autocast(clips.device.type, enabled=False):  # 16 bits would round to centimetres
            present = clips.isfinite().all(-1).float()
            if self.body_frame:
                joints = self.body_frame(clips.flatten(0, 1))[0].view_as(clips)
            else:
                pelvis = clips[:, :1, :1, self.layout.index("pelvis"), None]
                joints = (clips - pelvis.nan_to_num()).nan_to_num()
            if self.training:
                joints, present = self._augment(joints, present)
            return joints * present[..., None], present

    def forward(self, joints: Tensor, present: Tensor) -> Tensor:
        there = present.flatten(2).any(-1)
        there[:, 0] = True
        encoded = self.encoder(joints[there], present[there])
        slots = encoded.new_zeros(*there.shape, self.width).index_put((there,), encoded)
        return slots.sum(1) / there.sum(1, keepdim=True)

    def _augment(self, joints: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        limits, (clips, *_, dimensions) = self.augmentation, joints.shape

        def within(limit: float, size: int = 1) -> Tensor:
            return joints.new_empty(clips, 1, 1, 1, size).uniform_(-limit, limit)

        if limits.mirror:
            flips, order = within(1) > 0, list(self.layout.mirrored)
            sideways = joints.new_tensor([-1, 1] if dimensions == 2 else [1, -1, 1])
            joints = torch.where(flips, joints[..., order, :] * sideways, joints)
            present = torch.where(flips[..., 0], present[..., order], present)
        angle = within(math.radians(limits.turn))
        x, y, *height = (joints * (1 + within(limits.scale, dimensions))).split(1, dim=-1)
        turned = [x * angle.cos() - y * angle.sin(), x * angle.sin() + y * angle.cos(), *height]
        return torch.cat(turned, -1) + limits.noise * torch.randn_like(joints[:, :, :1]), present


def _find_encoder(name: str, config_folder: Path) -> Callable[..., Any]:
    if name in _ENCODERS:
        return _ENCODERS[name]
    file, _, attribute = name.rpartition(":")
    if not file.endswith(".py"):
        raise InputError(f"encoder: {name!r} is not {', '.join(_ENCODERS)} or FILE.py:Class")
    path = config_folder / file
    if not path.is_file() or attribute not in (names := runpy.run_path(str(path))):
        raise InputError(f"encoder: found no {attribute} in {path}")
    return names[attribute]
