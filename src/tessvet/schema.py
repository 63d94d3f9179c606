"""The columns that views and catalogues share, with their units, and the format version of stored tables."""

import pyarrow as pa

from tessvet.errors import InputError

# The format that this release writes for each kind of table, which is also the latest that it reads.
FORMAT_VERSIONS = {"views": 2, "catalogue": 1, "plots": 1}
TEXT, INTEGER, REAL, FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()
SERIES = pa.list_(pa.float32())


def column(name: str, kind: pa.DataType, description: str, unit: str = "") -> pa.Field:
    """A field whose metadata feeds the column dictionary. Units are spelled as astropy parses them."""
    return pa.field(name, kind, metadata={"description": description, "unit": unit})


def stored_schema(table_kind: str, fields: list[pa.Field], **metadata: str) -> pa.Schema:
    """A schema marked with its kind of table and that kind's format version."""
    marks = {"tessvet.table": table_kind, "tessvet.format": str(FORMAT_VERSIONS[table_kind])}
    return pa.schema(fields, marks | metadata)


def format_of(schema: pa.Schema) -> int:
    """The format version that a stored table was written in."""
    return int(schema.metadata[b"tessvet.format"])


def require_format(schema: pa.Schema, table_kind: str, name: str) -> None:
    """Refuse a Parquet file that is of another kind, or that a later release wrote."""
    metadata = schema.metadata or {}
    if metadata.get(b"tessvet.table") != table_kind.encode():
        raise InputError(name, f"is not a tessvet {table_kind} table")
    if (version := format_of(schema)) > (latest := FORMAT_VERSIONS[table_kind]):
        raise InputError(name, f"has format {version}, and this release reads up to {latest}; upgrade tessvet")


IDENTITY = [
    column(
        "tce_id", TEXT, "Star, TCE number and sectors, as in 261136679-1-S1; file:NAME or file:NAME:LINE if unreadable"
    ),
    column("tic_id", INTEGER, "TESS Input Catalog number"),
    column("tce_number", INTEGER, "Order of detection in the search run, or order in the candidates file"),
    column("first_sector", INTEGER, "First sector of the search run"),
    column("last_sector", INTEGER, "Last sector of the search run"),
    column("period_days", REAL, "Period", "d"),
    column("epoch_btjd", REAL, "A mid-transit time within the data, BJD_TDB - 2457000", "d"),
    column("duration_hours", REAL, "Time from first to last contact", "h"),
    column("depth_ppm", REAL, "Depth at mid-transit", "ppm"),
    column("status", TEXT, "ok, gaps, table_only, no_light_curve, no_data, no_transit or unreadable"),
    column("reason", TEXT, "Why the status is not ok"),
    column("candidate_name", TEXT, "The name that the candidates file gave, such as TOI-700.01"),
]
SIGNAL = [
    column("period_err_days", REAL, "Error of the period", "d"),
    column("epoch_err_days", REAL, "Error of the epoch", "d"),
    column("duration_err_hours", REAL, "Error of the duration, from the DV XML or our fit", "h"),
    column("depth_err_ppm", REAL, "Error of the depth, from the DV XML or our fit", "ppm"),
    column(
        "ephemeris_source",
        TEXT,
        "Joined by +: dv_xml, dv, fit, table (6 digits), candidates, search, known_list, other_sectors",
    ),
    column("input_period_days", REAL, "The period as the table or candidates file gave it", "d"),
    column("input_epoch_btjd", REAL, "The epoch as the table or candidates file gave it", "d"),
    column("fit_converged", FLAG, "Whether the transit fit converged: DV's where there is one, else ours"),
    column("radius_ratio", REAL, "Radius over the star's radius"),
    column("planet_radius_rearth", REAL, "Radius, if the signal is a planet of the target star", "earthRad"),
    column("impact", REAL, "Impact parameter"),
    column("insolation_earth", REAL, "Stellar flux at the orbit, over that at the Earth"),
    column("equilibrium_temperature_k", REAL, "Equilibrium temperature at an albedo of 0.3", "K"),
    column("mes", REAL, "Multiple-event statistic: SPOC's where there is one, else ours"),
    column("snr", REAL, "Signal-to-noise ratio of the fitted transit"),
    column("transit_count", INTEGER, "Transits observed"),
    column("impact_err", REAL, "Error of the impact parameter"),
    column("radius_ratio_err", REAL, "Error of the radius ratio"),
    column("planet_radius_err_rearth", REAL, "Error of the radius, without that of the star's radius", "earthRad"),
    column("planet_radius_max_rearth", REAL, "The radius is below this with 95 % probability", "earthRad"),
    column("grazing_probability", REAL, "Probability that the body's disc never lies wholly on the star's"),
    column(
        "suggested_period_days", REAL, "A multiple or fraction of the period, where the light curve prefers that", "d"
    ),
    column("min_period_days", REAL, "For a single transit with no period: the shortest that the data allow", "d"),
    column(
        "ephemeris_shift_hours", REAL, "How much later the transit was found than the given ephemeris predicts", "h"
    ),
    column("fit_period_days", REAL, "Period from this light curve alone, whether adopted or not", "d"),
    column("fit_period_err_days", REAL, "Its error", "d"),
    column("fit_epoch_btjd", REAL, "Central mid-transit time from this light curve alone, whether adopted or not", "d"),
    column("fit_epoch_err_days", REAL, "Its error", "d"),
    column("input_period_err_days", REAL, "Error of the given period, if the candidates file has one", "d"),
    column("input_epoch_err_days", REAL, "Error of the given epoch, if the candidates file has one", "d"),
    column(
        "allowed_periods_days",
        TEXT,
        "For two lone transits: every period that the data allow, longest first, separated by spaces",
    ),
]
STAR = [
    column("ra_deg", REAL, "Right ascension, ICRS", "deg"),
    column("dec_deg", REAL, "Declination, ICRS", "deg"),
    column("pm_ra_mas_yr", REAL, "Proper motion in right ascension", "mas / yr"),
    column("pm_dec_mas_yr", REAL, "Proper motion in declination", "mas / yr"),
    column("tess_mag", REAL, "TESS magnitude", "mag"),
    column("teff_k", REAL, "Effective temperature", "K"),
    column("star_radius_rsun", REAL, "Stellar radius; empty where DV assumed the Sun's", "solRad"),
    column("logg", REAL, "Surface gravity, log10 of cm/s2"),
    column("metallicity", REAL, "[M/H]", "dex"),
    column(
        "star_source",
        TEXT,
        "Of the radius: light_curve, table, candidates, dv, other_tce, known_list, or solar (assumed)",
    ),
    column("crowding", REAL, "CROWDSAP: the target's share of the light in the aperture"),
    column("camera", INTEGER, "Camera, in the first sector used"),
    column("ccd", INTEGER, "CCD, in the first sector used"),
]
DIAGNOSTICS = [
    column(
        "diagnostics_source", TEXT, "table, dv_xml or light_curve: where the odd/even and secondary values came from"
    ),
    column("odd_even_sigma", REAL, "Difference between the depths of odd and even transits, in sigma"),
    column("secondary_mes", REAL, "Multiple-event statistic of the strongest secondary eclipse"),
    column("secondary_phase", REAL, "Its phase, from 0 to 1"),
    column("secondary_depth_ppm", REAL, "Its depth", "ppm"),
    column("secondary_albedo", REAL, "Geometric albedo that a planet would need for that depth"),
    column("centroid_source", TEXT, "Of the offset: difference_image (DV's), or the light curve's psf or moment"),
    column("centroid_offset_arcsec", REAL, "Distance of the signal's source from the target", "arcsec"),
    column("centroid_offset_sigma", REAL, "That distance over its error"),
    column("ghost_core", REAL, "Ghost test: correlation in the core aperture"),
    column("ghost_halo", REAL, "Ghost test: correlation in the halo aperture"),
    column("bootstrap_fap", REAL, "Bootstrap false-alarm probability"),
    column("momentum_dump_fraction", REAL, "Share of the transits that have a momentum dump in them"),
    column(
        "timing_variation_minutes", REAL, "Semi-amplitude of the transit times, where they vary significantly", "min"
    ),
    column("timing_variation_sigma", REAL, "Significance of the transit times' departure from a constant period"),
    column("odd_even_timing_minutes", REAL, "Difference between the mid-times of odd and even transits", "min"),
    column("odd_even_timing_sigma", REAL, "That difference over its error"),
    column("siblings_removed", INTEGER, "Other signals of the star that were taken out before this one was measured"),
    column("centroid_offset_err_arcsec", REAL, "Error of centroid_offset_arcsec", "arcsec"),
    column("centroid_offset_ra_arcsec", REAL, "The source's offset to the east, from difference images", "arcsec"),
    column("centroid_offset_dec_arcsec", REAL, "The source's offset to the north, from difference images", "arcsec"),
    column("centroid_quality", REAL, "Share of the difference images that look like a star; needs the DV XML"),
]
PROVENANCE = [
    column("sectors_observed", TEXT, "Sectors with data for this TCE, separated by spaces"),
    column("pipeline_run", INTEGER, "SPOC's run number, from the DV file's name"),
    column("data_release", INTEGER, "DATA_REL of the flux"),
    column("simulated", FLAG, "Whether the files are simulations"),
    column(
        "flux_source",
        TEXT,
        "PDC, SAP, QLP, TGLC, TASOC, CDIPS, eleanor, user (not stated), or DV's LC_DETREND or LC_INIT",
    ),
    column("empty_global_fraction", REAL, "Share of the global view's bins with no data"),
    column("empty_local_fraction", REAL, "Share of the local view's bins with no data"),
    column("table_file", TEXT, "Name of the TCE table or candidates file"),
    column("dv_file", TEXT, "Name of the DV time series, or else of the DV XML"),
    column("light_curve_files", TEXT, "Names of the light curves, separated by semicolons"),
]
TCE_COLUMNS = [*IDENTITY, *SIGNAL, *STAR, *DIAGNOSTICS, *PROVENANCE]

SCORES = [
    column("p_planet", REAL, "Score for planet or candidate; empty when not scored. Not a validation probability"),
    column("p_planet_spread", REAL, "Standard deviation of p_planet over the members used; empty for one member"),
    column("p_binary", REAL, "Score for an eclipsing binary; empty when the evidence cannot tell it from noise"),
    column("p_background_binary", REAL, "Score for a background binary, from a 4-class model"),
    column("p_noise", REAL, "Score for noise or stellar variability"),
    column("p_planet_table", REAL, "Score from the table's diagnostics alone"),
    column("p_planet_light_curve", REAL, "Score from the light curve alone"),
    column(
        "predicted_class", TEXT, "planet, binary, background_binary, noise, or not_planet where they are not told apart"
    ),
    column("threshold", REAL, "High-recall threshold for this evidence; from here up the class is planet"),
    column("threshold_high_precision", REAL, "High-precision threshold for this evidence"),
    column("evidence", TEXT, "What the score rests on: table, light_curve or both"),
    column("score_reasons", TEXT, "Up to two reasons for a planet and two against, separated by semicolons"),
    column("model", TEXT, "The model that gave the score"),
]
