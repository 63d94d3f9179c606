import numpy as np
import pytest

from tessvet.core.curves import stitch
from tessvet.core.ephemeris import Ephemeris
from tessvet.transit_search.blocks import BIN_DAYS, Block, make_blocks
from tessvet.transit_search.events import measure_events
from tessvet.transit_search.folding import coarse_peaks
from tessvet.transit_search.peaks import Transits
from tessvet.transit_search.whitening import SMOOTHERS
from tests.curves import planet_curve


@pytest.mark.parametrize("smoother", SMOOTHERS[2:])
def test_the_smoother_solves_its_least_squares_problem(smoother):
    random = np.random.default_rng(1)
    flux, weight = random.normal(size=300).cumsum(), random.choice([0, 0.5, 1], 300)
    weight[[0, -1]] = 1
    differences = np.diff(np.eye(300), smoother.order, axis=0)
    trend = np.linalg.solve(np.diag(weight) + smoother.stiffness * differences.T @ differences, weight * flux)
    residual = smoother.residual(Block(0, flux, weight, np.zeros(300, bool), 1))
    assert residual == pytest.approx((flux - trend) * (weight > 0), abs=1e-4)


def test_events_of_white_noise_have_unit_scatter_at_every_width():
    events = measure_events(make_blocks(stitch([planet_curve(depth=0, sector=s) for s in range(1, 9)]), 1325.0))
    for sigmas, roots in zip(events.sigmas, events.roots, strict=True):
        assert 0.85 < sigmas[roots > 0].std() < 1.05


@pytest.mark.parametrize("seed", range(6))
def test_shifted_folds_of_blocks_and_seasons_give_what_the_transits_themselves_do(seed):
    random = np.random.default_rng(seed)
    true = Ephemeris(10 ** random.uniform(-0.1, 1), 1325 + random.uniform(0, 10), 0.1)
    sectors = sorted({*range(1, 2 + seed), *random.integers(1, 60, 3).tolist()})
    parts = [planet_curve(true, depth=3e-4, noise=3e-4, sector=s, cadence_days=BIN_DAYS) for s in sectors]
    events = measure_events(make_blocks(stitch(parts), 1325.0))
    height, box = max(coarse_peaks(events, 0.7, 11), key=lambda peak: peak[0])
    assert box.period_days == pytest.approx(true.period_days, rel=0.02)
    transits = Transits.of(events, box)
    direct = events.capped[box.width, transits.columns].sum() / np.linalg.norm(transits.roots)
    assert height == pytest.approx(direct, rel=0.2)  # each shift is rounded to a step


def test_blocks_hold_nothing_of_the_time_between_sectors():
    curve = stitch([planet_curve(sector=sector) for sector in (1, 2, 3, 90)])
    assert [round(len(block.flux) * BIN_DAYS) for block in make_blocks(curve, 1325.0)] == [26, 26, 26, 26]
