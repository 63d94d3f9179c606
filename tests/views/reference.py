"""The views in plain, slow NumPy: a loop over bins, and a dense matrix for the spline."""

import numpy as np


def fold(time, period, epoch):
    return (time - epoch + period / 2) % period - period / 2


def binned(phase, values, half_width, count, statistic=np.median):
    edges, good = np.linspace(-half_width, half_width, count + 1), ~np.isnan(values)
    groups = (values[good & (phase >= edges[i]) & (phase < edges[i + 1])] for i in range(count))
    return np.array([statistic(group) if len(group) else np.nan for group in groups])


def without_outliers(values, protected):
    stride = len(values) // 1000 + 1
    noise = 1.4826 * np.median(np.abs(np.diff(values))[::stride]) / np.sqrt(2)
    medians = np.median(np.lib.stride_tricks.sliding_window_view(values, 5), axis=1)
    sigmas = (values - np.pad(medians, 2, mode="edge")) / noise
    return np.where((sigmas > 3.5) | ((sigmas < -3.5) & ~protected), np.nan, values)


def trend(time, values, masked, duration, cutoff):
    """A linear spline with four knots a duration and a penalty on curvature."""
    duration = 2 ** (round(3 * np.log2(duration)) / 3)
    spacing, positions, stretch_of_knot = duration / 4, [], []
    for stretch, times in enumerate(np.split(time, np.flatnonzero(np.diff(time) > max(0.25, duration)) + 1)):
        positions += list(len(stretch_of_knot) + (times - times[0]) / spacing)
        stretch_of_knot += [stretch] * (int(positions[-1]) + 2 - len(stretch_of_knot))
    used, count = ~masked & ~np.isnan(values), len(stretch_of_knot)
    along, interval = np.modf(np.array(positions)[used])
    interval, data = interval.astype(int), values[used]
    counts = np.bincount(interval, minlength=count)
    slopes, curvatures = (
        np.diff(np.eye(count), n, axis=0)[np.equal(stretch_of_knot[n:], stretch_of_knot[:-n])] for n in (1, 2)
    )
    tension, bending = 0.1 * slopes.T @ slopes + 1e-9 * np.eye(count), curvatures.T @ curvatures

    def solve(weights, stiffness):
        matrix, side = tension + stiffness * bending, np.zeros(count)
        basis = ((interval, 1 - along), (interval + 1, along))
        for row, row_share in basis:
            np.add.at(side, row, weights[interval] * row_share * data)
            for column, column_share in basis:
                np.add.at(matrix, (row, column), weights[interval] * row_share * column_share)
        knots = np.linalg.solve(matrix, side)
        residuals = data - np.interp(interval + along, np.arange(count), knots)
        return knots, np.bincount(interval, residuals, count)

    stiffness, weights = (4 * cutoff / (2 * np.pi)) ** 4 * counts.mean(), np.ones(count)
    for _ in range(2):
        misses = np.abs(solve(weights, stiffness)[1]) / np.sqrt(np.maximum(counts, 1))
        weights = 1 / (1 + (misses / (4 * 1.4826 * np.median(misses[counts > 0]))) ** 4)
    return np.interp(positions, np.arange(count), solve(weights, stiffness)[0])


def in_mask(time, period, epoch, duration):
    return np.abs(fold(time, period, epoch)) < min(0.7 * duration + 0.005, period / 4)


def detrended_centroids(time, axes, ephemeris):
    cleaned = [without_outliers(axis, np.zeros(len(axis), bool)) for axis in axes]
    return [axis - trend(time, axis, in_mask(time, *ephemeris), ephemeris[2], 6) for axis in cleaned]


def paper_views(time, flux, centroid_time, centroid_axes, ephemeris, depth):
    """Section 2.2, from detrended flux and raw centroids. `ephemeris` is period, epoch and duration in days."""
    period, epoch, duration = ephemeris
    radial, views = np.hypot(*detrended_centroids(centroid_time, centroid_axes, ephemeris)), {}
    for scope, half_width, count in (("global", period / 2, 1001), ("local", min(2.5 * duration, period / 2), 101)):
        centres = np.linspace(-half_width, half_width, 2 * count + 1)[1::2]
        outside = np.abs(centres) > min(duration, half_width) / 2
        dip = binned(fold(time, period, epoch), flux, half_width, count)
        shift = binned(fold(centroid_time, period, epoch), radial, half_width, count)
        dip, shift = (dip - np.nanmedian(dip[outside])) / depth, np.nanmedian(shift[outside]) - shift
        shift *= np.sqrt(np.nanmean(dip[outside] ** 2) / np.nanmean(shift[outside] ** 2))
        views |= {f"{scope}_flux": np.nan_to_num(dip), f"{scope}_centroid": np.nan_to_num(shift)}
    return views
