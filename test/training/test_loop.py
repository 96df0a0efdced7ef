import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from pydantic import ValidationError
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from ros2_skaa.errors import InputError
from ros2_skaa.training.loop import CHECKPOINT, LoopSettings, fit

SETTINGS = LoopSettings(
    steps=30,
    learning_rate=0.05,
    warmup_steps=3,
    checkpoint_every=7,
    device="cpu",
    precision="float32",
)


class Regression(torch.nn.Module):
    def __init__(self, dropout=0.2):
        super().__init__()
        torch.manual_seed(0)
        self.net = torch.nn.Sequential(torch.nn.Dropout(dropout), torch.nn.Linear(4, 1))

    def forward(self, batch):
        return {"loss": (self.net(batch["x"])[:, 0] - batch["x"].sum(1)).square().mean()}


def batches(step, rank, world_size):
    return {"x": np.random.default_rng(step).normal(size=(16, 4)).astype("f")[rank::world_size]}


def weights_after(run_dir, settings=SETTINGS, make_batch=batches, dropout=0.2, **options):
    objective = Regression(dropout)
    fit(objective, make_batch, settings, run_dir, **options)
    return objective.net[1].weight.detach()


def curve(run_dir, tag):
    return [point.value for point in EventAccumulator(str(run_dir)).Reload().Scalars(tag)]


def test_it_learns_repeatably_and_logs_curves(tmp_path):
    weights = weights_after(tmp_path / "a")
    assert torch.equal(weights, weights_after(tmp_path / "b"))
    assert not torch.equal(
        weights, weights_after(tmp_path / "c", SETTINGS.model_copy(update={"seed": 1}))
    )
    assert weights.mean() > 0.4
    rates = curve(tmp_path / "a", "train/learning_rate")
    assert rates == sorted(rates, reverse=True)
    assert rates[-1] < 0.001


@pytest.mark.parametrize("optimizer", ["adam", "soap"])
def test_an_interrupted_run_resumes_exactly(tmp_path, optimizer):
    asked, settings = [], SETTINGS.model_copy(update={"optimizer": optimizer})

    def interrupted(step, rank, world_size):
        asked.append(step)
        if len(asked) == 19:
            raise KeyboardInterrupt
        return batches(step, rank, world_size)

    with pytest.raises(KeyboardInterrupt):
        weights_after(tmp_path / "a", settings, make_batch=interrupted)
    resumed = weights_after(tmp_path / "a", settings, make_batch=interrupted)
    assert asked[19:] == list(range(14, 30))
    assert torch.equal(resumed, weights_after(tmp_path / "b", settings))


def test_another_configs_or_a_damaged_checkpoint_is_refused(tmp_path):
    weights_after(tmp_path, config={"data": {"set": "kard"}})
    with pytest.raises(InputError, match=r"another data\.set:"):
        weights_after(tmp_path, config={"data": {"set": "sbu"}})
    with pytest.raises(InputError, match="another steps:"):
        weights_after(
            tmp_path, SETTINGS.model_copy(update={"steps": 40}), config={"data": {"set": "kard"}}
        )
    (tmp_path / CHECKPOINT).write_bytes((tmp_path / CHECKPOINT).read_bytes()[:200])
    with pytest.raises(InputError, match="damaged"):
        weights_after(tmp_path)


def test_a_plateau_halves_the_rate_and_the_best_weights_are_kept(tmp_path):
    objective, seen = Regression(), []
    settings = LoopSettings(
        steps=10,
        schedule="plateau",
        plateau_patience=2,
        validate_every=1,
        keep_best=True,
        device="cpu",
    )

    def validate():
        assert not objective.training
        seen.append(objective.net[1].weight.clone())
        return {"loss": abs(len(seen) - 3)}

    fit(objective, batches, settings, tmp_path, validate)
    assert torch.equal(objective.net[1].weight, seen[2])
    assert curve(tmp_path, "train/learning_rate") == pytest.approx([0.00025])


def test_divergence_stops_before_it_is_saved(tmp_path):
    with pytest.raises(InputError, match="not finite"):
        weights_after(tmp_path, make_batch=lambda *_: {"x": torch.full((2, 4), torch.nan)})
    assert not (tmp_path / CHECKPOINT).exists()


def test_an_unknown_key_is_named():
    with pytest.raises(ValidationError, match="learning_rat"):
        LoopSettings(steps=1, learning_rat=0.1)


def test_two_processes_train_as_one_does(tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    rendezvous = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    script = ["-m", "test_loop", str(tmp_path / "two")]
    with pytest.MonkeyPatch.context() as patch:
        here = Path(__file__).parent
        patch.setenv("PYTHONPATH", f"{here}:{here.parents[1]}", prepend=":")
        patch.setenv("GLOO_SOCKET_IFNAME", "lo")
        subprocess.run([*torchrun, *rendezvous, *script], check=True, timeout=180)
    shared = torch.load(tmp_path / "two" / CHECKPOINT)["weights"]["net.1.weight"]
    torch.testing.assert_close(shared, weights_after(tmp_path / "one", dropout=0))
    assert len(list((tmp_path / "two").glob("events.*"))) == 1


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_it_learns_on_cuda_in_mixed_precision(tmp_path):
    settings = SETTINGS.model_copy(update={"device": "cuda", "precision": "auto"})
    assert weights_after(tmp_path, settings).mean() > 0.4


if __name__ == "__main__":  # each process of the torchrun above
    weights_after(Path(sys.argv[1]), dropout=0)
