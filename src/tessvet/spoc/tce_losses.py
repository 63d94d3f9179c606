"""Notice the columns that a copy of a TCE table has lost: cut off, emptied, or zeroed."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from tessvet.core.arrays import FloatArray

# Without any one of these, the table model finds fewer candidates, and without several, under half.
ESSENTIAL = (
    *("tce_period", "tce_duration", "tce_depth"),
    *("tce_max_mult_ev", "tce_max_sngle_ev", "tce_ws_maxmes", "tce_ws_maxmesd"),
)
# The other columns that it reads. Without some of these it finds about as many, among more false alarms.
_HELPFUL = """tce_ntoi tce_ingress tce_ror tce_dor tce_impact tce_prad tce_eqt tce_steff tce_slogg tce_sradius
    tce_chisq2 tce_full_conv tce_num_transits tce_model_snr tce_model_chisq tce_model_dof tce_robstat tce_dof2
    tce_chisqgofdof tce_chisqgof tcet_time0bt tcet_duration tcet_ingress tcet_depth wst_robstat wst_depth
    tce_ws_mesmedian tce_ws_mesmad tce_ws_minmes tce_bin_oedp_stat tce_albedo tce_ptemp tce_albedo_stat tce_ptemp_stat
    boot_fap boot_mesthresh boot_mesmean boot_messtd tce_cap_stat tce_hap_stat tce_dicco_mra tce_dicco_mdec
    tce_dicco_msky tce_dicco_msky_err tce_ditco_mra tce_ditco_mdec tce_ditco_msky tce_ditco_mra_err tce_ditco_mdec_err
    tce_ditco_msky_err"""
MODEL_COLUMNS = (*ESSENTIAL, *_HELPFUL.split())
# No TCE has a 0 here.
_NEVER_ZERO = (
    "tce_period",
    "tce_duration",
    "tce_max_mult_ev",
    "tce_max_sngle_ev",
    "tce_ntoi",
    "tce_steff",
    "tce_sradius",
)
# A selection of deep eclipses may well have only failed fits, and probabilities too small to write.
_OFTEN_ZERO = ("tce_full_conv", "boot_fap")
_FILLS = (0, -1, -99, -999, -9999)
# In the real tables of 34 sectors, each of these columns is measured in over 2 rows of 3.
MIN_STARS = 20
NAMES_SHOWN = 6


def lost_columns(
    columns: Mapping[str, FloatArray], *, of_layout: Collection[str], present: Collection[str], star_count: int
) -> list[str]:
    """Those of the model's columns that the table's layout has, and this copy has not. Takes the cells as written."""
    return [
        name
        for name in MODEL_COLUMNS
        if name in of_layout and (name not in present or _is_wiped(name, columns[name], star_count))
    ]


def lacks_essentials(lost: Collection[str]) -> bool:
    return any(name in lost for name in ESSENTIAL)


def loss_cause(lost: Sequence[str]) -> str:
    """What a table has lost and what follows from that, to go after its name."""
    names = ", ".join(lost[:NAMES_SHOWN]) + (f" and {len(lost) - NAMES_SHOWN} more" if len(lost) > NAMES_SHOWN else "")
    if lacks_essentials(lost):
        outcome = "so its TCEs can be scored only from light curves"
    else:
        outcome = "so they count as not measured, and more false alarms pass"
    return f"has columns that are missing, blank or zeroed ({names}), {outcome}; give MAST's whole table"


def _is_wiped(name: str, values: FloatArray, star_count: int) -> bool:
    written = values[~np.isnan(values)]
    if name in _NEVER_ZERO and len(values) and not written.any():
        return True
    if star_count < MIN_STARS:
        return False
    if name in _OFTEN_ZERO and star_count < 10 * MIN_STARS:
        return not written.size
    return bool(np.isin(written, _FILLS).all())
