"""Train several folds at once: a thread each, over one copy of the data on each device."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

import torch

from tessvet.errors import TessvetError
from tessvet.models.cnn.workers import torch_workers
from tessvet.models.inputs import NetworkInputs
from tessvet.training.augment import DeviceInputs
from tessvet.training.fold import FoldJob, FoldTrainer


def require_gpus(count: int) -> None:
    """Raise unless this many CUDA devices can be used. Training on the CPU instead could take days."""
    if (found := torch.cuda.device_count()) < count:
        cause = "check the node's driver and device plugin" if torch.version.cuda else "this image's torch has no CUDA"
        raise TessvetError(f"this step was promised {count} GPU(s) and found {found}: {cause}")


def make_trainers(jobs: Sequence[FoldJob], inputs: NetworkInputs) -> list[FoldTrainer]:
    """Make a trainer for each job, spread over all CUDA devices, or else on the CPU."""
    devices = [f"cuda:{index}" for index in range(torch.cuda.device_count())][: len(jobs)] or ["cpu"]
    copies = [DeviceInputs(*(torch.from_numpy(array).to(device) for array in inputs)) for device in devices]
    return [FoldTrainer(job, copies[index % len(copies)]) for index, job in enumerate(jobs)]


def train_in_parallel(trainers: Sequence[FoldTrainer], *, cores: int, after_epoch: Callable[[int], None]) -> None:
    """Train all folds to their end.

    `after_epoch` gets a trainer's index, in the calling thread, while that trainer rests.

    On a GPU each fold has a stream, and its thread only queues work.
    """
    waiting = [index for index, trainer in enumerate(trainers) if not trainer.is_finished]
    if not waiting:
        return
    with torch_workers(len(waiting), len(waiting) if trainers[0].on_gpu else cores) as pool:
        running: dict[Future[None], int] = {pool.submit(trainers[index].run_epoch): index for index in waiting}
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index = running.pop(future)
                future.result()
                after_epoch(index)
                if not trainers[index].is_finished:
                    running[pool.submit(trainers[index].run_epoch)] = index
