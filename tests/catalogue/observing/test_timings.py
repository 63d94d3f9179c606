import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tessvet.catalogue.observing.timings import Joined, Timing, improved, join_all

PERIOD, EPOCH, DURATION = 2.8493827, 1338.14, 0.15


def measured(orbit, random=None, *, period_err=1e-4, epoch_err=4e-4, late_days=0.0, name="fit"):
    period_miss, epoch_miss = random.normal(size=2) if random else (0, 0)
    epoch = EPOCH + orbit * PERIOD + epoch_miss * epoch_err + late_days
    return Timing((name,), PERIOD + period_miss * period_err, period_err, epoch, epoch_err)


@given(st.lists(st.integers(0, 900), min_size=2, max_size=8, unique=True), st.integers(0, 1000))
def test_the_join_is_the_least_squares_line(orbits, seed):
    random = np.random.default_rng(seed)
    timings = [measured(orbit, random, epoch_err=random.uniform(2e-4, 2e-3)) for orbit in orbits]
    joined = join_all(timings, DURATION).timing
    design = [(1 / t.epoch_err_days, n / t.epoch_err_days) for n, t in zip(orbits, timings, strict=True)]
    design += [(0, 1 / t.period_err_days) for t in timings]
    wanted = [t.epoch_btjd / t.epoch_err_days for t in timings] + [t.period_days / t.period_err_days for t in timings]
    epoch, period = np.linalg.lstsq(np.array(design), np.array(wanted), rcond=None)[0]
    assert joined.transit_near(epoch + 1500 * period) == pytest.approx(epoch + 1500 * period, abs=1e-6)


def test_the_errors_of_a_join_are_honest():
    random, future = np.random.default_rng(1), EPOCH + 1200 * PERIOD
    joins = [join_all([measured(orbit, random) for orbit in (0, 10, 575, 850)], DURATION).timing for _ in range(400)]
    assert 0.8 < np.std([(join.transit_near(future) - future) / join.error_days(future) for join in joins]) < 1.1


def test_an_uncertain_count_of_orbits_is_not_guessed():
    joined = join_all([measured(0, period_err=3e-3), measured(800, period_err=4e-3, name="S90")], DURATION)
    assert joined.timing.period_err_days == 3e-3
    assert joined.notes == ("S90 is left out: the number of orbits up to it is not certain",)


def test_a_source_that_rests_on_the_same_data_does_not_shrink_the_errors():
    assert improved(Joined(measured(0)), measured(0, name="known_list"), DURATION).timing == measured(0)


@pytest.mark.parametrize(("period_err", "source"), [(2e-4, "known_list"), (4e-4, "fit")])
def test_a_published_ephemeris_yields_only_to_a_far_better_one(period_err, source):
    published = replace(measured(0, period_err=period_err, name="known_list"), is_published=True)
    assert improved(Joined(measured(0)), published, DURATION).timing.name == source


def test_a_rough_epoch_is_replaced_and_a_precise_period_stays():
    published = replace(measured(0, period_err=3e-5, epoch_err=0.01, late_days=0.01), is_published=True)
    joined = improved(Joined(replace(measured(0), period_days=PERIOD + 1e-4)), published, DURATION).timing
    assert (joined.period_days, joined.epoch_btjd) == (PERIOD, EPOCH)


def test_a_disagreement_is_named_and_widens_the_errors():
    agreeing, late = ([measured(0), measured(300, late_days=days), measured(600)] for days in (0, 0.01))
    calm, tense = join_all(agreeing, DURATION), join_all(late, DURATION)
    assert (calm.notes, "disagrees with" in tense.notes[0]) == ((), True)
    assert tense.timing.period_err_days > 5 * calm.timing.period_err_days


def test_transits_at_another_time_are_left_out():
    other = measured(0, period_err=1e-7, late_days=0.25, name="known_list")
    joined = improved(Joined(measured(0)), other, DURATION)
    assert (joined.timing, joined.notes) == (measured(0), ("known_list is left out: it disagrees by 6.0 h",))


def test_a_lone_transit_renews_an_old_ephemeris():
    lone = replace(measured(700, late_days=0.02), period_err_days=math.inf)
    joined = improved(Joined(lone), measured(0, name="candidates"), DURATION).timing
    assert joined.period_days == pytest.approx(PERIOD + 0.02 / 700, abs=1e-8)
    assert joined.period_err_days < 1e-6
