"""Train one network on one fold. The same step runs on a CPU, and captured as a graph on a GPU."""

import json
import math
from dataclasses import dataclass, field

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.errors import TessvetError
from tessvet.models.cnn.networks import Network
from tessvet.models.cnn.settings import NetworkSettings
from tessvet.training.augment import Augmenter, DeviceInputs
from tessvet.training.presets import Schedule
from tessvet.training.splits import balanced_batches

WARM_UP_SHARE = 0.08
# A graph must be captured after the libraries have chosen their kernels and made their buffers.
STEPS_BEFORE_CAPTURE = 3
VALIDATION_BATCH = {"cpu": 128, "cuda": 2048}
# Where the validation loss is only watched, this many rows show it well enough.
MAX_WATCHED_ROWS = 2048


@dataclass(frozen=True, slots=True)
class FoldJob:
    """What one network is to be trained on. `targets` and `weights` have an entry for every row of the inputs.

    `first_weights` is a stored network to go on from, with its scaling of the scalars.
    """

    network: NetworkSettings
    classes: int
    schedule: Schedule
    targets: IntArray
    weights: FloatArray
    training_rows: IntArray
    validation_rows: IntArray
    seed: tuple[int, ...]
    first_weights: bytes | None = None


@dataclass(slots=True)
class History:
    """The losses of each finished epoch."""

    training_loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)


class FoldTrainer:
    """Trains one network, an epoch at a time.

    All that is random in an epoch follows from the seed and the epoch's number, so a resumed run is the same run.
    """

    def __init__(self, job: FoldJob, inputs: DeviceInputs) -> None:
        self.job, self.inputs, self.history = job, inputs, History()
        self.device = device = inputs.scalars.device
        self.on_gpu = device.type == "cuda"
        schedule = job.schedule
        self.steps = max(math.ceil(len(job.training_rows) / schedule.batch_size), schedule.min_steps_per_epoch)
        with torch.random.fork_rng(devices=[]):
            self.network = Network(job.network, job.classes)
        first_weights = torch.Generator().manual_seed(int(self._random(-1).integers(2**62)))
        self.network.prepare(inputs.scalars.cpu().numpy()[job.training_rows], first_weights)
        if job.first_weights:
            self.network.load_state_dict(safetensors.torch.load(job.first_weights))
        self.network.to(device)
        self.best = {name: value.clone() for name, value in self.network.state_dict().items() if schedule.patience}

        self.generator = torch.Generator(device)
        self.augmenter = Augmenter(schedule.augmentation, job.network, self.generator)
        self.targets = torch.tensor(job.targets, dtype=torch.int64, device=device)
        self.weights = torch.tensor(job.weights, dtype=torch.float32, device=device)
        # The step reads its rows and its rate from these, so that it needs nothing from the host.
        self.batches = torch.zeros((self.steps, schedule.batch_size), dtype=torch.int64, device=device)
        self.rates = torch.zeros(self.steps, device=device)
        self.position = torch.zeros(1, dtype=torch.int64, device=device)
        self.rate, self.loss_sum = torch.zeros((), device=device), torch.zeros((), device=device)
        self.optimizer = torch.optim.AdamW(
            self.network.parameters(), self.rate, weight_decay=schedule.weight_decay, fused=True, capturable=self.on_gpu
        )
        self.in_bfloat16 = (
            torch.cuda.is_bf16_supported(including_emulation=False)
            if self.on_gpu
            else bool(torch.cpu._is_avx512_bf16_supported())
        )
        self.stream = torch.cuda.Stream(device) if self.on_gpu else None
        self.run_step = self._step
        self._warm_up()

    @property
    def is_finished(self) -> bool:
        schedule, losses = self.job.schedule, self.history.validation_loss
        has_stalled = (
            schedule.patience is not None
            and bool(losses)
            and len(losses) - 1 - int(np.argmin(losses)) >= schedule.patience
        )
        return has_stalled or len(self.history.training_loss) >= schedule.epochs

    def run_epoch(self) -> None:
        job, epoch = self.job, len(self.history.training_loss)
        random = self._random(epoch)
        batches = balanced_batches(
            job.training_rows, job.targets, steps=self.steps, batch_size=job.schedule.batch_size, random=random
        )
        with torch.cuda.stream(self.stream):
            self.generator.manual_seed(int(random.integers(2**62)))
            self.batches.copy_(torch.from_numpy(batches))
            self.rates.copy_(torch.from_numpy(self._rates(epoch)))
            self.position.zero_()
            self.loss_sum.zero_()
            for _ in range(self.steps):
                self.run_step()
            loss = self.loss_sum.item() / self.steps
            if not math.isfinite(loss):
                raise TessvetError(f"training diverged in epoch {epoch + 1}; check the views for absurd values")
            self.history.training_loss.append(loss)
            if len(job.validation_rows):
                self.history.validation_loss.append(self._validation_loss())
            if self.history.validation_loss[-1:] <= [min(self.history.validation_loss, default=0.0)]:
                for name, value in self.best.items():
                    value.copy_(self.network.state_dict()[name])
            if self.stream:
                self.stream.synchronize()

    def validation_logits(self) -> Tensor:
        return self._logits_of(self.job.validation_rows)

    def result(self) -> Network:
        if self.best:
            self.network.load_state_dict(self.best)
        return self.network

    def checkpoint(self) -> bytes:
        tensors = {name: value.detach().cpu().contiguous() for name, value in self._state().items()}
        losses = json.dumps([self.history.training_loss, self.history.validation_loss])
        return safetensors.torch.save(tensors | {"history": torch.tensor(list(losses.encode()), dtype=torch.uint8)})

    def resume(self, checkpoint: bytes) -> None:
        """Load a checkpoint in place, since a captured graph holds the tensors' addresses."""
        stored = safetensors.torch.load(checkpoint)
        self.history = History(*json.loads(stored["history"].numpy().tobytes()))
        with torch.no_grad():
            for name, value in self._state().items():
                value.copy_(stored[name])
        if self.on_gpu:
            torch.cuda.synchronize(self.device)

    def _state(self) -> dict[str, Tensor]:
        state = {f"best.{name}": value for name, value in self.best.items()}
        for name, parameter in self.network.named_parameters():
            state[name] = parameter
            state |= {f"{moment}.{name}": value for moment, value in self.optimizer.state[parameter].items()}
        return state

    def _random(self, epoch: int) -> np.random.Generator:
        return np.random.default_rng([*self.job.seed, epoch + 1])

    def _rates(self, epoch: int) -> FloatArray:
        schedule = self.job.schedule
        peak = (self.job.classes == 2 and schedule.binary_learning_rate) or schedule.learning_rate
        if schedule.patience:
            return np.full(self.steps, peak)
        done = (epoch + (np.arange(self.steps) + 0.5) / self.steps) / schedule.epochs
        rates: FloatArray = peak * np.minimum(done / WARM_UP_SHARE, 1) * (1 + np.cos(np.pi * done)) / 2
        return rates

    def _logits(self, batch: DeviceInputs) -> Tensor:
        scalars = self.network.scaled(batch.scalars)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.in_bfloat16, cache_enabled=False):
            logits: Tensor = self.network(batch.global_views, batch.local_views, scalars)
        return logits

    def _logits_of(self, rows: IntArray) -> Tensor:
        with torch.no_grad():
            pieces = torch.tensor(rows, device=self.device).split(VALIDATION_BATCH[self.device.type])
            return torch.cat([self._logits(DeviceInputs(*(array[p] for array in self.inputs))) for p in pieces])

    def _step(self) -> None:
        rows = self.batches.index_select(0, self.position)[0]
        self.rate.copy_(self.rates.index_select(0, self.position)[0])
        self.position += 1
        logits = self._logits(self.augmenter.batch(self.inputs, rows))
        losses = nn.functional.cross_entropy(logits, self.targets.index_select(0, rows), reduction="none")
        loss = (losses * self.weights.index_select(0, rows)).mean()
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        self.loss_sum += loss.detach()

    def _validation_loss(self) -> float:
        """The loss on the validation rows, with the classes balanced, as they are in training."""
        rows = self.job.validation_rows
        if not self.job.schedule.patience:
            rows = rows[:: math.ceil(len(rows) / MAX_WATCHED_ROWS)]
        targets = self.job.targets[rows]
        losses = nn.functional.cross_entropy(self._logits_of(rows).cpu(), torch.tensor(targets), reduction="none")
        return float(np.average(losses.numpy(), weights=self.job.weights[rows] / np.bincount(targets)[targets]))

    def _warm_up(self) -> None:
        """Steps at rate 0, which change no weight, make the optimiser's state. On a GPU the step is then captured."""
        if self.stream:
            self.stream.wait_stream(torch.cuda.current_stream(self.device))
        with torch.cuda.stream(self.stream):
            for _ in range(STEPS_BEFORE_CAPTURE if self.on_gpu else 1):
                self._step()
                self.position.zero_()
            for state in self.optimizer.state.values():
                for value in state.values():
                    value.zero_()
            if self.stream:
                graph = torch.cuda.CUDAGraph()
                graph.register_generator_state(self.generator)
                self.optimizer.zero_grad()
                with torch.cuda.graph(graph, stream=self.stream):
                    self._step()
                self.run_step = graph.replay
                torch.cuda.synchronize(self.device)
