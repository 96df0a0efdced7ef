"""Running a table's cells: each once, several at a time, and again only if unfinished."""

import hashlib
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any

import torch

from ros2_skaa.atomic import replacing
from ros2_skaa.experiments.clip_training import OfflineRun
from ros2_skaa.experiments.online import OnlineRun
from ros2_skaa.experiments.settings import Cell, ClipCell, Outcome, Workspace
from ros2_skaa.experiments.table_file import Table
from ros2_skaa.experiments.zero_shot import ZeroShotRun
from ros2_skaa.training.hardware import join_workers

# Building one checks its settings and data; `run(folder)` trains and scores.
_PROTOCOLS: dict[str, Any] = {"offline": OfflineRun, "online": OnlineRun, "zero_shot": ZeroShotRun}
_OUTCOME = "outcome.json"


def run_table(
    table: Table, workspace: Workspace, jobs: int | None = None
) -> dict[str, list[Outcome]] | None:
    """Each row's outcomes. Under torchrun all processes share every cell, and the others get None.

    `jobs` cells run at once: by default, one for each GPU.
    """
    worker = join_workers(workspace.device)
    cells = {cell_folder(cell, workspace): cell for row in table.rows.values() for cell in row}
    unfinished = worker.from_leader(lambda: [not (folder / _OUTCOME).exists() for folder in cells])
    pending = [cell for cell, is_due in zip(cells.values(), unfinished, strict=True) if is_due]
    for cell in pending:
        _PROTOCOLS[cell.protocol](cell, workspace)
    gpus = torch.cuda.device_count() if worker.device.type == "cuda" else 0
    jobs = min(jobs or gpus, len(pending))
    if jobs > 1 and worker.world_size == 1:
        _run_in_parallel(pending, workspace, jobs, gpus)
    else:
        for cell in pending:
            _run_cell(cell, workspace)
    if not worker.leads:
        return None
    return {
        name: [_outcome_of(cell, workspace) for cell in row] for name, row in table.rows.items()
    }


def cell_folder(cell: Cell, workspace: Workspace) -> Path:
    """Named by content, so that tables share cells, and an edited cell never meets old results."""
    identity = f"{workspace.data_root.resolve()} {cell.model_dump_json()}"
    digest = hashlib.sha256(identity.encode())
    file = cell.encoder.rpartition(":")[0] if isinstance(cell, ClipCell) else ""
    if (source := workspace.config_folder / file).is_file():
        digest.update(source.read_bytes())
    return workspace.output / "cells" / f"{cell.protocol}-{digest.hexdigest()[:12]}"


def _outcome_of(cell: Cell, workspace: Workspace) -> Outcome:
    return Outcome.model_validate_json((cell_folder(cell, workspace) / _OUTCOME).read_bytes())


def _run_cell(cell: Cell, workspace: Workspace) -> None:
    folder, start = cell_folder(cell, workspace), time.process_time()
    outcome = _PROTOCOLS[cell.protocol](cell, workspace).run(folder)
    if join_workers(workspace.device).leads:
        outcome = outcome.model_copy(update={"cpu_seconds": time.process_time() - start})
        with replacing(folder / _OUTCOME) as draft:
            draft.write_text(outcome.model_dump_json())


def _run_in_parallel(cells: list[Cell], workspace: Workspace, jobs: int, gpus: int) -> None:
    context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork
    places = context.SimpleQueue()
    for job in range(jobs):
        places.put((job % max(gpus, 1), max(1, torch.get_num_threads() // jobs)))
    pool = ProcessPoolExecutor(jobs, context, _take_place, (places,))
    try:
        for finished in as_completed([pool.submit(_run_cell, cell, workspace) for cell in cells]):
            finished.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _take_place(places: "multiprocessing.SimpleQueue[tuple[int, int]]") -> None:
    gpu, threads = places.get()
    os.environ["LOCAL_RANK"] = str(gpu)  # how `join_workers` picks its GPU
    torch.set_num_threads(threads)
