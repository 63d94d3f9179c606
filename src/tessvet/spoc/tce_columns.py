"""The catalogue columns that a TCE table or a candidates file fills by itself."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tessvet.core.arrays import BoolArray, FloatArray
from tessvet.spoc.candidates import Candidates
from tessvet.spoc.names import tce_id
from tessvet.spoc.tce_losses import lacks_essentials
from tessvet.spoc.tce_table import TceTable

# Each column's values, with NaN or None for what is missing.
Columns = dict[str, NDArray[Any] | Sequence[object]]

EPHEMERIS_NAMES = {
    "period_days": "tce_period",
    "epoch_btjd": "tce_time0bt",
    "duration_hours": "tce_duration",
    "depth_ppm": "tce_depth",
}
SEARCH_NAMES = {"mes": "tce_max_mult_ev", "ses": "tce_max_sngle_ev", "transit_count": "tce_num_transits"}
# After a failed fit these look like measurements and are not.
FIT_NAMES = {
    "snr": "tce_model_snr",
    "radius_ratio": "tce_ror",
    "a_over_rstar": "tce_dor",
    "impact": "tce_impact",
    "ingress_hours": "tce_ingress",
    "planet_radius_rearth": "tce_prad",
    "insolation_earth": "tce_insol",
    "equilibrium_temperature_k": "tce_eqt",
}
STAR_NAMES = {"teff_k": "tce_steff", "logg": "tce_slogg", "metallicity": "tce_smet", "star_radius_rsun": "tce_sradius"}
DIAGNOSTIC_NAMES = {
    "secondary_mes": "tce_ws_maxmes",
    "secondary_depth_ppm": "wst_depth",
    "secondary_albedo": "tce_albedo",
    "centroid_offset_arcsec": "tce_ditco_msky",
    "centroid_offset_err_arcsec": "tce_ditco_msky_err",
    "centroid_offset_ra_arcsec": "tce_ditco_mra",
    "centroid_offset_dec_arcsec": "tce_ditco_mdec",
    "ghost_core": "tce_cap_stat",
    "ghost_halo": "tce_hap_stat",
    "bootstrap_fap": "boot_fap",
}


def has_diagnostics(table: TceTable) -> bool:
    """Whether a table has DV's diagnostics, which the table model needs. A simulation's has only ephemerides."""
    if lacks_essentials(table.lost):
        return False
    return bool(np.isfinite(table.columns["tce_ws_maxmesd"]).any() or np.isfinite(table.columns["tce_chisq2"]).any())


def table_columns(table: TceTable) -> Columns:
    """The catalogue columns of a TCE table's rows."""
    mast, count = table.columns, len(table)
    failed = mast["tce_full_conv"] == 0
    columns: dict[str, FloatArray] = {
        ours: mast[theirs] for ours, theirs in (EPHEMERIS_NAMES | SEARCH_NAMES | DIAGNOSTIC_NAMES).items()
    }
    columns |= {ours: np.where(failed, np.nan, mast[theirs]) for ours, theirs in FIT_NAMES.items()}
    columns |= {
        ours: np.where(mast[f"{theirs}_assumed"] == 1, np.nan, mast[theirs]) for ours, theirs in STAR_NAMES.items()
    }
    with np.errstate(all="ignore"):
        columns["odd_even_sigma"] = np.sqrt(mast["tce_bin_oedp_stat"])
        columns["secondary_phase"] = mast["tce_ws_maxmesd"] / mast["tce_period"] % 1
        columns["centroid_offset_sigma"] = mast["tce_ditco_msky"] / mast["tce_ditco_msky_err"]

    def where(condition: BoolArray, text: str, otherwise: Any = None) -> NDArray[Any]:
        return np.where(condition, np.array(text, dtype=object), otherwise)

    identities = zip(table.tic_ids.tolist(), table.tce_numbers.tolist(), strict=True)
    return {
        **columns,
        "tce_id": [tce_id(tic_id, number, table.run) for tic_id, number in identities],
        "tic_id": table.tic_ids,
        "tce_number": table.tce_numbers,
        "first_sector": [table.run.first_sector] * count,
        "last_sector": [table.run.last_sector] * count,
        "transit_count": np.round(mast["tce_num_transits"]),
        "depth_ppm": np.where(mast["tce_depth"] > 0, mast["tce_depth"], np.nan),
        "fit_converged": np.where(np.isnan(mast["tce_full_conv"]), np.array(None), ~failed),
        "star_source": where(mast["tce_sradius_assumed"] == 1, "solar", where(mast["tce_sradius"] > 0, "table")),
        "diagnostics_source": where(
            np.isfinite(columns["odd_even_sigma"]) | np.isfinite(mast["tce_ws_maxmes"]), "table"
        ),
        "centroid_source": where(np.isfinite(mast["tce_ditco_msky"]), "difference_image"),
        **_given(mast["tce_period"], mast["tce_time0bt"], "table", table.name),
    }


def candidate_columns(candidates: Candidates, name: str) -> Columns:
    """The catalogue columns of candidates. A star's candidates are numbered in the order of the file."""
    seen: Counter[object] = Counter()
    numbers, ids = [], []
    for tic_id, run, line in zip(candidates.tic_ids.tolist(), candidates.runs, candidates.line_numbers, strict=True):
        seen[tic_id, run] += 1
        numbers.append(seen[tic_id, run] if tic_id else None)
        ids.append(tce_id(tic_id, seen[tic_id, run], run) if tic_id else f"file:{name}:{line}")
    faults = [candidates.faults.get(row) for row in range(len(ids))]
    errors = {"period_err_days": candidates.period_err_days, "epoch_err_days": candidates.epoch_err_days}
    return {
        "tce_id": ids,
        "tic_id": [tic_id or None for tic_id in candidates.tic_ids.tolist()],
        "tce_number": numbers,
        "candidate_name": [text or None for text in candidates.names],
        "first_sector": [run and run.first_sector for run in candidates.runs],
        "last_sector": [run and run.last_sector for run in candidates.runs],
        "status": [fault and fault.status for fault in faults],
        "reason": [fault and fault.reason for fault in faults],
        **{column: getattr(candidates, column) for column in EPHEMERIS_NAMES},
        **errors,
        **{f"input_{column}": values for column, values in errors.items()},
        **candidates.stars,
        "star_source": ["candidates" if radius > 0 else None for radius in candidates.stars["star_radius_rsun"]],
        **_given(candidates.period_days, candidates.epoch_btjd, "candidates", name),
    }


def _given(period_days: FloatArray, epoch_btjd: FloatArray, source: str, name: str) -> Columns:
    count = len(period_days)
    texts = {"ephemeris_source": [source] * count, "table_file": [name] * count}
    return {"input_period_days": period_days, "input_epoch_btjd": epoch_btjd, **texts}
