"""Training the paper's network against plain PyTorch, on a GPU if there is one and else on the CPU.

`python -m benchmarks.training` needs only torch, NumPy, PyArrow and safetensors. The views are made up, since a step
takes the same time on any values, but they carry a signal, and both sides must learn it.
"""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from benchmarks.plain_torch import PlainTrainer
from tessvet.models.cnn.settings import NetworkSettings
from tessvet.models.inputs import NetworkInputs
from tessvet.training.fold import FoldJob
from tessvet.training.parallel_folds import make_trainers, train_in_parallel
from tessvet.training.presets import PRESETS

CLASSES = 3
PAPER_JOB_TCES, PAPER_JOB_EPOCHS = 22_000, 300


def made_up_inputs(settings: NetworkSettings, rows: int) -> tuple[NetworkInputs, np.ndarray]:
    """Noise, with a dip whose depth tells the class."""
    random, inputs = np.random.default_rng(0), NetworkInputs.empty(rows, settings)
    targets = random.integers(CLASSES, size=rows)
    for array in inputs:
        random.standard_normal(dtype=np.float32, out=array)
    middle = settings.local_bins // 2
    inputs.local_views[:, middle - 10 : middle + 10, :1] -= 2 * targets[:, None, None]
    return inputs, targets


def compare(rows: int, folds: int, epochs: int, plain_folds: int) -> dict:
    """Seconds for all folds. The plain loop trains fold after fold, so timing some of its folds is enough."""
    preset, device = PRESETS["paper"], "cuda" if torch.cuda.is_available() else "cpu"
    inputs, targets = made_up_inputs(preset.network, rows)
    fold_of = np.arange(rows) % folds
    schedule = replace(preset.schedule, epochs=epochs, patience=None, learning_rate=3e-4)
    splits = [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(folds)]
    jobs = [
        FoldJob(preset.network, CLASSES, schedule, targets, np.ones(rows), *split, (fold,))
        for fold, split in enumerate(splits)
    ]
    trainers = make_trainers(jobs, inputs)
    start = time.perf_counter()
    train_in_parallel(trainers, cores=torch.get_num_threads(), after_epoch=lambda _: None)
    ours, our_loss = time.perf_counter() - start, trainers[0].history.training_loss[-1]

    plain = [
        PlainTrainer(NetworkInputs(*(array[own] for array in inputs)), targets[own], 3e-4, device)
        for own, _ in splits[:plain_folds]
    ]
    plain[0].run_epoch()  # ours has warmed up too
    start = time.perf_counter()
    plain_loss = [trainer.run_epoch() for trainer in plain for _ in range(epochs)][-1]
    baseline = (time.perf_counter() - start) * folds / plain_folds
    if max(our_loss, plain_loss) > 0.7 * np.log(CLASSES):
        raise RuntimeError(f"a side did not learn: the losses are {our_loss:.3f} and {plain_loss:.3f}")
    examples = epochs * (folds - 1) * rows
    name = torch.cuda.get_device_name() if device == "cuda" else "the CPU"
    note = f"{examples / ours:,.0f} against {examples / baseline:,.0f} examples a second"
    if device == "cuda":
        note += (
            f"; the paper's {PAPER_JOB_EPOCHS} epochs would take {ours / epochs * PAPER_JOB_EPOCHS / 60:.1f} minutes"
        )
    work = f"Training {folds} folds of the paper's network on {name}, against plain PyTorch"
    return {"work": work, "ours": ours, "baseline": baseline, "unit": "s", "note": note}


def run(data: Path | None = None, work: Path | None = None) -> list[dict]:
    if torch.cuda.is_available():
        return [compare(PAPER_JOB_TCES, folds=8, epochs=10, plain_folds=1)]
    return [compare(2048, folds=2, epochs=3, plain_folds=2)]


if __name__ == "__main__":
    for result in run():
        print("{work}: {ours:.1f} s against {baseline:.1f} s; {note}".format_map(result))
