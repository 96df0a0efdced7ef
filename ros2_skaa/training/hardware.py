"""Where training runs: the device, its best precision, and the other processes of a torchrun."""

import atexit
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch
from torch import distributed, nn

from ros2_skaa.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class Worker:
    device: torch.device
    rank: int = 0
    world_size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    @property
    def half_precision(self) -> torch.dtype | None:
        """The 16-bit type that is faster here. A CPU that must emulate bfloat16 is far slower."""
        if self.device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
            return torch.bfloat16 if native else torch.float16
        return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else None

    def seed(self, seed: int) -> None:
        torch.default_generator.manual_seed(seed)
        if self.device.type == "cuda":
            torch.cuda.manual_seed(seed)

    def parallel(self, module: nn.Module) -> nn.Module:
        """`module`, with its gradients averaged over all processes."""
        if self.world_size == 1:
            return module
        return nn.parallel.DistributedDataParallel(module, find_unused_parameters=True)

    def from_leader(self, compute: Callable[[], T]) -> T:
        """Run `compute` in the first process, and give every process its result."""
        box: list[Any] = [compute() if self.leads else None]
        if self.world_size > 1:
            distributed.broadcast_object_list(box)
        return box[0]


def join_workers(device: str) -> Worker:
    """This process's place. Under torchrun, the first call joins the process group."""
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("device: cuda was asked for, but torch finds no CUDA device")
    place = torch.device("cpu")
    if device != "cpu" and torch.cuda.is_available():
        place = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(place)
        torch.backends.cudnn.deterministic = True
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        return Worker(place)
    if not distributed.is_initialized():
        distributed.init_process_group("nccl" if place.type == "cuda" else "gloo")
        atexit.register(distributed.destroy_process_group)
    return Worker(place, distributed.get_rank(), distributed.get_world_size())


def to_device(batch: Any, device: torch.device) -> Any:
    """Turn every array and tensor in nested dicts, lists and tuples into a tensor on `device`."""
    if isinstance(batch, np.ndarray | torch.Tensor):
        return torch.as_tensor(batch).to(device, non_blocking=True)
    if isinstance(batch, Mapping):
        return {key: to_device(value, device) for key, value in batch.items()}
    if isinstance(batch, list | tuple):
        rebuild = getattr(batch, "_make", type(batch))  # `_make` keeps a named tuple's names
        return rebuild(to_device(value, device) for value in batch)
    return batch
