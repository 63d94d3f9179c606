"""One TCE's row while it is being made. `views.table` gives each column's meaning and unit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, Self

from tessvet.core.arrays import FloatArray
from tessvet.core.curves import STAR_FIELDS, Star
from tessvet.core.ephemeris import Ephemeris
from tessvet.core.vocabulary import Status
from tessvet.spoc.names import SearchRun, tce_id

# Views, the vector of scalars and the plots, by column name.
Series = dict[str, FloatArray | float | None]


class EphemerisSource(StrEnum):
    DV_XML = "dv_xml"
    DV = "dv"
    FIT = "fit"
    TABLE = "table"
    CANDIDATES = "candidates"
    SEARCH = "search"


@dataclass(slots=True, kw_only=True)
class Row:
    """The columns known so far; None is unknown. Each source of values gives a `Row`, and `first_known` joins them."""

    tce_id: str | None = None
    tic_id: int | None = None
    tce_number: int | None = None
    first_sector: int | None = None
    last_sector: int | None = None
    period_days: float | None = None
    epoch_btjd: float | None = None
    duration_hours: float | None = None
    depth_ppm: float | None = None
    status: Status | None = None
    reason: str | None = None
    candidate_name: str | None = None

    period_err_days: float | None = None
    epoch_err_days: float | None = None
    duration_err_hours: float | None = None
    depth_err_ppm: float | None = None
    ephemeris_source: EphemerisSource | None = None
    input_period_days: float | None = None
    input_epoch_btjd: float | None = None
    fit_converged: bool | None = None
    radius_ratio: float | None = None
    planet_radius_rearth: float | None = None
    impact: float | None = None
    insolation_earth: float | None = None
    equilibrium_temperature_k: float | None = None
    mes: float | None = None
    snr: float | None = None
    transit_count: int | None = None
    impact_err: float | None = None
    radius_ratio_err: float | None = None
    planet_radius_err_rearth: float | None = None
    planet_radius_max_rearth: float | None = None
    grazing_probability: float | None = None
    suggested_period_days: float | None = None
    min_period_days: float | None = None
    ephemeris_shift_hours: float | None = None
    fit_period_days: float | None = None
    fit_period_err_days: float | None = None
    fit_epoch_btjd: float | None = None
    fit_epoch_err_days: float | None = None
    input_period_err_days: float | None = None
    input_epoch_err_days: float | None = None
    allowed_periods_days: str | None = None

    ra_deg: float | None = None
    dec_deg: float | None = None
    pm_ra_mas_yr: float | None = None
    pm_dec_mas_yr: float | None = None
    tess_mag: float | None = None
    teff_k: float | None = None
    star_radius_rsun: float | None = None
    logg: float | None = None
    metallicity: float | None = None
    star_source: str | None = None
    crowding: float | None = None
    camera: int | None = None
    ccd: int | None = None

    diagnostics_source: str | None = None
    odd_even_sigma: float | None = None
    secondary_mes: float | None = None
    secondary_phase: float | None = None
    secondary_depth_ppm: float | None = None
    secondary_albedo: float | None = None
    centroid_source: str | None = None
    centroid_offset_arcsec: float | None = None
    centroid_offset_sigma: float | None = None
    ghost_core: float | None = None
    ghost_halo: float | None = None
    bootstrap_fap: float | None = None
    momentum_dump_fraction: float | None = None
    timing_variation_minutes: float | None = None
    timing_variation_sigma: float | None = None
    odd_even_timing_minutes: float | None = None
    odd_even_timing_sigma: float | None = None
    siblings_removed: int | None = None
    centroid_offset_err_arcsec: float | None = None
    centroid_offset_ra_arcsec: float | None = None
    centroid_offset_dec_arcsec: float | None = None
    centroid_quality: float | None = None

    sectors_observed: str | None = None
    pipeline_run: int | None = None
    data_release: int | None = None
    simulated: bool | None = None
    flux_source: str | None = None
    empty_global_fraction: float | None = None
    empty_local_fraction: float | None = None
    table_file: str | None = None
    dv_file: str | None = None
    light_curve_files: str | None = None

    a_over_rstar: float | None = None
    ingress_hours: float | None = None
    ses: float | None = None
    first_time_btjd: float | None = None
    last_time_btjd: float | None = None
    host_tic_id: int | None = None
    table_features: list[float] | None = None
    unreadable_files: list[str] | None = None
    series: Series = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Mapping[str, Any]) -> Self:
        """A row from values under their column names, as Arrow and the readers give them."""
        return cls(**columns)

    @classmethod
    def of_ephemeris(cls, ephemeris: Ephemeris, source: EphemerisSource) -> Self:
        return cls(
            period_days=ephemeris.period_days,
            epoch_btjd=ephemeris.epoch_btjd,
            duration_hours=24 * ephemeris.duration_days,
            ephemeris_source=source,
        )

    @classmethod
    def of_tce(cls, tic_id: int, number: int, run: SearchRun, ephemeris: Ephemeris, source: EphemerisSource) -> Self:
        """The row of a TCE that no table lists: its identity and its ephemeris."""
        row = cls.of_ephemeris(ephemeris, source)
        row.tce_id, row.tic_id, row.tce_number = tce_id(tic_id, number, run), tic_id, number
        row.first_sector, row.last_sector = run.first_sector, run.last_sector
        return row

    @property
    def ephemeris(self) -> Ephemeris | None:
        """None unless the row has a period, an epoch and a duration that can be folded on."""
        if self.period_days is None or self.epoch_btjd is None or self.duration_hours is None:
            return None
        ephemeris = Ephemeris(self.period_days, self.epoch_btjd, self.duration_hours / 24)
        return ephemeris if ephemeris.is_possible else None

    @property
    def run(self) -> SearchRun | None:
        return SearchRun(self.first_sector, self.last_sector) if self.first_sector and self.last_sector else None

    @property
    def star(self) -> Star:
        return Star(**{name: value for name in STAR_FIELDS if (value := getattr(self, name)) is not None})

    def columns(self) -> dict[str, object]:
        """All that is known, by column name."""
        return {name: value for name in COLUMN_NAMES if (value := getattr(self, name)) is not None} | self.series


COLUMN_NAMES = tuple(entry.name for entry in fields(Row) if entry.name != "series")


def first_known(*rows: Row) -> Row:
    """A new row in which each column has the value of the first row that knows it."""
    joined = Row()
    for row in reversed(rows):
        joined.series |= row.series
        for name in COLUMN_NAMES:
            if (value := getattr(row, name)) is not None:
                setattr(joined, name, value)
    return joined
