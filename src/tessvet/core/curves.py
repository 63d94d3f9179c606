"""A star and its light curve, whichever file they came from."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np

from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.core.constants import TWO_MINUTES_DAYS


@dataclass(frozen=True, slots=True)
class Star:
    """A star's catalogue values, named as the stored columns are. NaN is unknown."""

    ra_deg: float = math.nan
    dec_deg: float = math.nan
    pm_ra_mas_yr: float = math.nan
    pm_dec_mas_yr: float = math.nan
    tess_mag: float = math.nan
    teff_k: float = math.nan
    star_radius_rsun: float = math.nan
    logg: float = math.nan
    metallicity: float = math.nan
    crowding: float = math.nan

    def known(self) -> dict[str, float]:
        return {name: value for name in STAR_FIELDS if not math.isnan(value := getattr(self, name))}

    def filled_from(self, other: Star) -> Star:
        return Star(**(other.known() | self.known()))


STAR_FIELDS = tuple(entry.name for entry in fields(Star))
# The open ranges in which a real star's values lie.
STAR_RANGES = {
    "ra_deg": (-1e-9, 360.0),
    "dec_deg": (-90.0, 90.0),
    "pm_ra_mas_yr": (-11_000.0, 11_000.0),
    "pm_dec_mas_yr": (-11_000.0, 11_000.0),
    "tess_mag": (-3.0, 25.0),
    "teff_k": (1000.0, 3e5),
    "star_radius_rsun": (1e-3, 3000.0),
    "logg": (-0.9, 10.0),
    "metallicity": (-6.0, 2.0),
}


@dataclass(frozen=True, slots=True)
class Centroids:
    """The centre of light, less its median. It has its own times, so it never has to line up with a flux series."""

    time_btjd: FloatArray
    column_pix: FloatArray
    row_pix: FloatArray
    source: str

    def select(self, keep: BoolArray) -> Centroids:
        return Centroids(self.time_btjd[keep], self.column_pix[keep], self.row_pix[keep], self.source)


@dataclass(frozen=True, slots=True)
class LightCurve:
    """Good cadences in time order. `flux` is relative to the median: 0 out of transit, -0.01 in a 1 % dip.

    `depth_is_known` is false where the file's flux had no usable zero point, so that dips have a shape but no depth.
    `flux_source` says whose photometry it is, as the catalogue's column of that name does.
    """

    tic_id: int
    time_btjd: FloatArray
    flux: FloatArray
    cadence_days: float = TWO_MINUTES_DAYS
    sectors: tuple[int, ...] = ()
    centroids: Centroids | None = None
    dumps_btjd: FloatArray | None = None
    star: Star = field(default_factory=Star)
    names: tuple[str, ...] = ()
    camera: int | None = None
    ccd: int | None = None
    data_release: int | None = None
    simulated: bool = False
    host_tic_id: int | None = None
    depth_is_known: bool = True
    flux_source: str = "PDC"

    @property
    def span_days(self) -> float:
        return float(self.time_btjd[-1] - self.time_btjd[0])

    def without(self, start_btjd: float, stop_btjd: float) -> LightCurve:
        return self.where(lambda time_btjd: (time_btjd < start_btjd) | (time_btjd > stop_btjd))

    def between(self, start_btjd: float, stop_btjd: float) -> LightCurve:
        return self.where(lambda time_btjd: (time_btjd >= start_btjd) & (time_btjd <= stop_btjd))

    def where(self, wanted: Callable[[FloatArray], BoolArray]) -> LightCurve:
        """The flux and centroids at the times for which `wanted` is true."""
        keep, centroids = wanted(self.time_btjd), self.centroids
        if centroids:
            centroids = centroids.select(wanted(centroids.time_btjd))
            centroids = centroids if centroids.time_btjd.size else None
        return replace(self, time_btjd=self.time_btjd[keep], flux=self.flux[keep], centroids=centroids)

    def binned(self, cadence_days: float) -> LightCurve:
        """The curve averaged over longer cadences."""

        def means(time_btjd: FloatArray, *series: FloatArray) -> list[FloatArray]:
            bins = np.floor((time_btjd - time_btjd[0] + self.cadence_days / 2) / cadence_days)
            starts = np.flatnonzero(np.diff(bins, prepend=-1))
            counts = np.diff(starts, append=len(bins))
            return [np.add.reduceat(values, starts) / counts for values in (time_btjd, *series)]

        time_btjd, flux = means(self.time_btjd, self.flux)
        if centroids := self.centroids:
            centroid_time, column_pix, row_pix = means(centroids.time_btjd, centroids.column_pix, centroids.row_pix)
            centroids = Centroids(centroid_time, column_pix, row_pix, centroids.source)
        return replace(self, time_btjd=time_btjd, flux=flux, centroids=centroids, cadence_days=cadence_days)


def typical(values: FloatArray) -> float:
    """The median of a few hundred evenly spaced values: close enough for a zero point that detrending replaces."""
    sample = np.sort(values[:: len(values) // 500 + 1])
    return float(sample[len(sample) // 2])


def point_noise(flux: FloatArray) -> float:
    """The noise of one cadence, from the steps between neighbours, which slow variability leaves alone."""
    stride = len(flux) // 500 + 1
    return 1.4826 * typical(np.abs(flux[1::stride] - flux[:-1:stride])) / math.sqrt(2)


def stitch(curves: Sequence[LightCurve]) -> LightCurve:
    """Join several curves of a star. Where they overlap in time, the best one alone counts."""
    if len(curves) == 1:
        return curves[0]
    ranked = sorted(curves, key=_preference)
    parts: list[LightCurve] = []
    for curve in ranked:
        part = curve
        for better in parts:
            if better.time_btjd[0] <= curve.time_btjd[-1] and curve.time_btjd[0] <= better.time_btjd[-1]:
                # The margin keeps a few stray cadences of a second copy from counting as more data.
                part = part.without(better.time_btjd[0] - 2, better.time_btjd[-1] + 2)
        if part.flux.size:
            parts.append(part)
    star = Star()
    for curve in ranked:
        star = star.filled_from(curve.star)
    parts = _on_one_scale(sorted(parts, key=lambda part: part.time_btjd[0]))
    time_btjd = np.concatenate([part.time_btjd for part in parts])
    order = np.argsort(time_btjd, kind="stable")
    dumps = [part.dumps_btjd for part in parts if part.dumps_btjd is not None]
    return replace(
        parts[0],
        time_btjd=time_btjd[order],
        flux=np.concatenate([part.flux for part in parts])[order],
        cadence_days=max(parts, key=lambda part: part.flux.size).cadence_days,
        sectors=tuple(sorted({sector for part in parts for sector in part.sectors})),
        centroids=_join_centroids([part.centroids for part in parts if part.centroids]),
        dumps_btjd=np.sort(np.concatenate(dumps)) if dumps else None,
        star=star,
        names=tuple(dict.fromkeys(name for part in parts for name in part.names)),
        depth_is_known=all(part.depth_is_known for part in parts),
        flux_source=" ".join(dict.fromkeys(source for part in parts for source in part.flux_source.split())),
    )


def _on_one_scale(parts: list[LightCurve]) -> list[LightCurve]:
    """Scale the parts with no known depth to the noise of those that have one, so that their dips are alike."""
    known = [part for part in parts if part.depth_is_known and part.flux.size > 1]
    if len(known) in (0, len(parts)):
        return parts

    def daily_noise(part: LightCurve) -> float:
        return point_noise(part.flux) * math.sqrt(part.cadence_days) if part.flux.size > 1 else 0.0

    wanted = float(np.median([daily_noise(part) for part in known]))
    noises = [0.0 if part.depth_is_known else daily_noise(part) for part in parts]
    return [
        replace(part, flux=part.flux * (wanted / noise)) if noise and wanted else part
        for part, noise in zip(parts, noises, strict=True)
    ]


def _preference(curve: LightCurve) -> tuple[object, ...]:
    cadence_minutes = round(curve.cadence_days * 1440)
    is_fast = any("fast" in name for name in curve.names)
    lacks = (curve.centroids is None, -len(curve.star.known()), is_fast)
    return (curve.simulated, cadence_minutes, *lacks, -(curve.data_release or 0), -curve.flux.size, curve.names)


def _join_centroids(parts: Sequence[Centroids]) -> Centroids | None:
    if not parts:
        return None
    time_btjd = np.concatenate([part.time_btjd for part in parts])
    order = np.argsort(time_btjd, kind="stable")
    column_pix = np.concatenate([part.column_pix for part in parts])[order]
    return Centroids(time_btjd[order], column_pix, np.concatenate([p.row_pix for p in parts])[order], parts[0].source)
