from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks.training import made_up_inputs
from tessvet.models.cnn.networks import network_to_bytes
from tessvet.training.augment import Augmenter, DeviceInputs
from tessvet.training.fold import FoldJob, FoldTrainer
from tessvet.training.parallel_folds import make_trainers, train_in_parallel
from tessvet.training.presets import PRESETS, Augmentation, Schedule
from tessvet.training.splits import balanced_batches, is_test_star

SETTINGS = replace(PRESETS["xs"].network, global_bins=41, local_bins=41)
INPUTS, TARGETS = made_up_inputs(SETTINGS, 300)
SCHEDULE = Schedule(epochs=4, batch_size=32, learning_rate=2e-2)
NEEDS_GPU = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")]
DEVICES = ["cpu", pytest.param("cuda", marks=NEEDS_GPU)]


def job(seed=0, schedule=SCHEDULE, targets=TARGETS):
    return FoldJob(SETTINGS, 3, schedule, targets, np.ones(300), np.arange(200), np.arange(200, 300), (seed,))


def trainer_of(job, device="cpu"):
    return FoldTrainer(job, DeviceInputs(*(torch.from_numpy(array).to(device) for array in INPUTS)))


def finished(trainer):
    while not trainer.is_finished:
        trainer.run_epoch()
    return network_to_bytes(trainer.result())


def augmented(rows=200, **settings):
    only = Augmentation(**{"noise": False, "max_shift_bins": 0, "mirror": False} | settings)
    inputs = DeviceInputs(*map(torch.from_numpy, INPUTS))
    batch = Augmenter(only, SETTINGS, torch.Generator().manual_seed(0)).batch(inputs, torch.zeros(rows, dtype=int))
    return [tensor.numpy() for tensor in batch]


@pytest.mark.parametrize("device", DEVICES)
def test_a_fold_learns(device):
    trainer = trainer_of(job(schedule=replace(SCHEDULE, epochs=8)), device)
    finished(trainer)
    assert (trainer.validation_logits().argmax(1).cpu().numpy() == TARGETS[200:]).mean() > 0.7


def test_a_seed_gives_the_same_weights_and_another_does_not():
    first, again, other = (finished(trainer_of(job(seed))) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("schedule", [SCHEDULE, replace(SCHEDULE, patience=3)])
def test_a_resumed_fold_is_the_same_fold(schedule, device):
    whole, resumed = (trainer_of(job(schedule=schedule), device) for _ in range(2))
    whole.run_epoch()
    whole.run_epoch()
    resumed.resume(whole.checkpoint())
    weights = finished(whole), finished(resumed)
    assert resumed.history.training_loss == pytest.approx(whole.history.training_loss, rel=0.05)
    assert device == "cuda" or weights[0] == weights[1]  # a GPU's sums have no fixed order


def test_folds_side_by_side_equal_folds_alone():
    trainers = make_trainers([job(1), job(2)], INPUTS)
    train_in_parallel(trainers, cores=2, after_epoch=lambda _: None)
    alone = make_trainers([job(2)], INPUTS)
    train_in_parallel(alone, cores=1, after_epoch=lambda _: None)
    assert trainers[1].history.training_loss == pytest.approx(alone[0].history.training_loss, rel=0.01)
    assert trainers[0].history != trainers[1].history


def test_early_stopping_keeps_the_best_epoch():
    unlearnable = np.random.default_rng(1).permutation(TARGETS)
    trainer = trainer_of(job(schedule=replace(SCHEDULE, epochs=200, patience=3), targets=unlearnable))
    finished(trainer)
    losses = trainer.history.validation_loss
    assert len(losses) == np.argmin(losses) + 4 < 200
    assert trainer._validation_loss() == pytest.approx(min(losses))


def test_batches_are_balanced_and_use_every_row_before_repeating():
    targets = np.repeat([0, 1, 2], [5, 40, 55])
    batches = balanced_batches(np.arange(95), targets, steps=10, batch_size=12, random=np.random.default_rng(0))
    assert {tuple(np.bincount(targets[batch])) for batch in batches} == {(4, 4, 4)}
    assert np.bincount(batches.ravel(), minlength=100)[:45].tolist() == [8] * 5 + [1] * 40
    assert batches.max() < 95


def test_a_tenth_of_the_stars_of_every_fold_are_test_stars():
    for fold in range(8):
        assert is_test_star(np.arange(fold, 40_000, 8)).mean() == pytest.approx(0.1, abs=0.015)


def test_shifts_reach_five_bins_each_way_and_wrap_the_global_view():
    wide, local, _ = augmented(max_shift_bins=5)
    rolled = {np.roll(INPUTS.global_views[0], shift, 0).tobytes(): shift for shift in range(-5, 6)}
    shifts = [rolled[view.tobytes()] for view in wide]
    assert set(shifts) == set(range(-5, 6))
    np.testing.assert_array_equal(local[np.arange(200), 20 + np.array(shifts)], INPUTS.local_views[[0] * 200, 20])


def test_half_the_rows_are_mirrored_in_all_their_views():
    wide, local, _ = augmented(mirror=True)
    flipped = (wide == INPUTS.global_views[0, ::-1]).all((1, 2))
    assert flipped.mean() == pytest.approx(0.5, abs=0.1)
    np.testing.assert_array_equal((local == INPUTS.local_views[0, ::-1]).all((1, 2)), flipped)


def test_noise_runs_from_none_to_the_views_own():
    levels = (augmented(noise=True)[0] - INPUTS.global_views[0]).std(1)
    assert levels.min() < 0.05
    assert levels.mean() == pytest.approx(0.5, abs=0.15)


def test_blanking_takes_a_group_together_and_leaves_the_data_alone():
    wide, local, scalars = augmented(blanks=((("global_centroid", "local_centroid", "teff_k"), 0.3),))
    blank = np.isnan(scalars[:, -1])
    assert blank.mean() == pytest.approx(0.3, abs=0.1)
    for views in (wide, local):
        np.testing.assert_array_equal(views.any(1), np.stack([np.ones(200, bool), ~blank], 1))
    assert INPUTS.global_views.all()
