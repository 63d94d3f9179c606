"""Read light curves from FITS files, text tables and lightkurve's objects, all by the same rules."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.core.curves import STAR_RANGES, LightCurve, Star
from tessvet.core.ephemeris import as_btjd
from tessvet.errors import InputError
from tessvet.spoc.fits import BinaryTable, Header, read_fits
from tessvet.spoc.names import run_in_name, tic_in_name
from tessvet.spoc.photometry.clean import CENTROID_NAMES, Photometry, make_light_curve
from tessvet.spoc.products import SPOC, product_of
from tessvet.spoc.tables.units import FLUX_UNITS, TIME_ZEROS, FluxUnit, Quantity, flux_unit
from tessvet.spoc.text_table import read_text_table

TIME = Quantity.of(
    "time",
    TIME_ZEROS,
    bare=0.0,
    others={**{name: zero for name, zero in TIME_ZEROS.items() if name.startswith(("b", "t"))}, "t": 0.0},
)
FLUX = Quantity.of(
    "flux pdcsap_flux normalized_flux normalised_flux relative_flux sap_flux",
    FLUX_UNITS,
    bare=FluxUnit.UNSTATED,
    others={
        **dict.fromkeys(("mag", "magnitude", "delta_mag", "dmag"), FluxUnit.MAGNITUDE),
        "mmag": FluxUnit.MILLIMAGNITUDE,
    },
)
HEADER_NEEDS = (tuple(TIME.names), tuple(FLUX.names))
_STAR_NAMES = ("tic_id", "tic")
_OTHER_CSV_NAMES = (*_STAR_NAMES, *SPOC.bad_bits, *(name for _, *names in CENTROID_NAMES for name in names))
_STAR_KEYWORDS = {
    "ra_deg": "RA_OBJ",
    "dec_deg": "DEC_OBJ",
    "pm_ra_mas_yr": "PMRA",
    "pm_dec_mas_yr": "PMDEC",
    "tess_mag": "TESSMAG",
    "teff_k": "TEFF",
    "star_radius_rsun": "RADIUS",
    "logg": "LOGG",
    "metallicity": "MH",
}
_SPOC_SOURCES = {"PDCSAP_FLUX": "PDC", "SAP_FLUX": "SAP"}
# The `flux_source` of flux that does not say whose it is.
USER_FLUX = "user"
IS_PIXEL_FILE = "is a target pixel file; give the light curve (_lc.fits) instead"
ColumnGetter = Callable[[str], FloatArray | None]


def star_of(header: Header, crowding: float = math.nan) -> Star:
    values = {field: header.number(keyword) for field, keyword in _STAR_KEYWORDS.items()}
    # QLP writes -1 for unknown.
    known = {field: value for field, value in values.items() if STAR_RANGES[field][0] < value < STAR_RANGES[field][1]}
    return Star(**known, crowding=crowding)


def tic_of(header: Header, name: str) -> int:
    """The TIC number of a FITS file's star. A file of another mission is refused, with that mission's name."""
    mission = header.text("TELESCOP") or header.text("MISSION")
    if mission and mission.upper() != "TESS":
        raise InputError(name, f"is a {header.text('MISSION') or mission} file, and tessvet reads only TESS data")
    label = header.text("OBJECT")
    tic_id = header.integer("TICID") or header.integer("TIC_ID")
    tic_id = tic_id or tic_in_name(f"TIC{label}" if label.isdigit() else label) or tic_in_name(name)
    if not tic_id or tic_id < 0:
        raise InputError(name, "does not say which star it is of; put the TIC number in its name, as in TIC123_s0001")
    return tic_id


def why_not_read(primary: Header) -> str:
    """Name a product that is read only through lightkurve; empty for any other."""
    product = product_of(primary)
    cure = "lightkurve's objects of them work: in Python, give tessvet.classify what lightkurve.read returns"
    return "" if product.flux_columns else f"is a light curve from {product.name}, whose files are not read; {cure}"


def read_fits_curve(data: bytes, name: str) -> LightCurve:
    primary, tables = read_fits(data, name)
    if cause := why_not_read(primary):
        raise InputError(name, cause)
    if not tables:
        raise InputError(name, "has no table: it is an image, or was cut off after its first header")
    table = tables[0]
    if "FLUX" in table.image_columns:
        raise InputError(name, IS_PIXEL_FILE)
    tic_id = tic_of(primary, name)
    flux_name = next((column for column in product_of(primary).flux_columns if column in table.columns), None)
    if flux_name is None or "TIME" not in table.columns:
        raise InputError(name, "is not a light curve: it has no time and flux columns")
    return _with_provenance(_table_photometry(primary, table, flux_name, name, tic_id), primary)


def read_pdc_table(primary: Header, table: BinaryTable, name: str, tic_id: int) -> LightCurve:
    """The PDC flux in the statistics of a DV time series, which may be of many sectors."""
    return _with_provenance(
        replace(_table_photometry(primary, table, "PDCSAP_FLUX", name, tic_id), sector=None), primary
    )


def read_csv_curve(data: bytes, name: str, tic_id: int) -> LightCurve:
    """Read a light curve from a table in text, or in one of astropy's formats."""
    table = read_text_table(data, name, HEADER_NEEDS, only_numbers=(*TIME.names, *FLUX.names, *_OTHER_CSV_NAMES))
    if table.find(*_STAR_NAMES):
        for row in np.flatnonzero((stars := table.tic_ids(*_STAR_NAMES)) != tic_id):
            cure = "give each star a file with its number in the name"
            raise table.error(row, f"is of TIC {stars[row]}, not {tic_id}; {cure}")
    time_name, zero_btjd = TIME.find(table) or ("", None)
    flux_name, unit = FLUX.find(table, strict=False) or ("", None)
    time = table.numbers(time_name)
    if zero_btjd := zero_btjd or TIME.names[time_name]:
        time = np.where(time == 0, np.nan, time + zero_btjd)
    sources = (source for column, source in _SPOC_SOURCES.items() if flux_name.upper().startswith(column))
    return make_light_curve(
        Photometry(
            name=name,
            tic_id=tic_id,
            time=time,
            flux=table.numbers(flux_name),
            column=cache(lambda column: table.numbers(column) if table.find(column) else None),
            flux_source=next(sources, USER_FLUX),
            unit=unit or FluxUnit.UNSTATED,
            sector=_sector_in_name(name),
        )
    )


def object_star(source: Any, name: str) -> int:
    """The TIC number of a `lightkurve.LightCurve`."""
    header = _object_header(source)
    if not header.text("TICID") and not header.text("OBJECT"):
        raise InputError(name, "does not say which star it is of; set its targetid to the TIC number")
    return tic_of(header, name)


def read_lightkurve_object(source: Any, name: str) -> LightCurve:
    """Read a `lightkurve.LightCurve`, without importing lightkurve."""
    header, tic_id = _object_header(source), object_star(source, name)

    @cache
    def column(wanted: str) -> FloatArray | None:
        if wanted.lower() not in source.colnames:
            return None
        values = source[wanted.lower()]
        numbers = np.asarray(getattr(values, "unmasked", values))
        if numbers.dtype.kind not in "iufb" or numbers.ndim != 1:
            return None
        return np.where(getattr(values, "mask", False), np.nan, numbers.astype(float))

    if not hasattr(getattr(source, "time", None), "jd1") or (flux := column("FLUX")) is None:
        raise InputError(name, "has no time and flux columns")
    if "time_original" in source.colnames:
        raise InputError(name, "is folded; give the light curve before fold()")
    product, unit = product_of(header), flux_unit(str(getattr(source["flux"], "unit", "")))
    origin = _origin(flux, column, (*_SPOC_SOURCES, *filter(None, [product.passed_over_default])))
    if origin and origin == product.passed_over_default and (better := column(product.flux_columns[0])) is not None:
        flux, unit = better, FluxUnit.ELECTRONS_PER_SECOND
    origin = origin or str(source.meta.get("FLUX_ORIGIN", "")).upper()
    # lightkurve takes the full BJD of CDIPS for BTJD, and so adds 2457000 to it.
    time = as_btjd(np.array(source.time.jd1 + source.time.jd2, dtype=float))
    photometry = _photometry(header, header.number("CROWDSAP"), origin, name, tic_id, time, flux, column)
    return _with_provenance(replace(photometry, unit=unit), header)


def _object_header(source: Any) -> Header:
    meta = {str(key).upper(): value for key, value in source.meta.items() if np.isscalar(value)}
    if not meta.get("TICID") and (target := str(meta.get("TARGETID", ""))):
        meta["TICID"] = target if target.isdigit() else tic_in_name(target) or ""
    meta["SIMDATA"] = "T" if meta.get("SIMDATA") in (True, "T") else "F"
    cards = (f"{key:<8}= '{str(value)[:60]}'".ljust(80) for key, value in meta.items() if len(key) <= 8)
    return Header("".join(cards).encode("latin-1", "replace"))


def _table_photometry(primary: Header, table: BinaryTable, flux_name: str, name: str, tic_id: int) -> Photometry:
    column = cache(lambda wanted: table.floats(wanted) if wanted in table.columns else None)
    flux, unit = table.floats(flux_name), flux_unit(table.unit(flux_name))
    origin = _origin(flux, column, tuple(_SPOC_SOURCES)) if flux_name == "FLUX" else flux_name
    crowding = table.header.number("CROWDSAP")
    photometry = _photometry(primary, crowding, origin, name, tic_id, table.floats("TIME"), flux, column)
    if unit == FluxUnit.UNSTATED and photometry.product == SPOC and flux_name in _SPOC_SOURCES:
        unit = FluxUnit.ELECTRONS_PER_SECOND
    return replace(photometry, unit=unit)


def _photometry(
    header: Header,
    crowding: float,
    origin: str,
    name: str,
    tic_id: int,
    time: FloatArray,
    flux: FloatArray,
    column: ColumnGetter,
) -> Photometry:
    """What a header says of its flux. `origin` is the product's column that the flux came from."""
    product, sector = product_of(header), header.integer("SECTOR")
    flux_source = _SPOC_SOURCES.get(origin, USER_FLUX) if product == SPOC else product.name
    return Photometry(
        name=name,
        tic_id=tic_id,
        time=time,
        flux=flux,
        column=column,
        flux_source=flux_source,
        product=product,
        star=star_of(header, crowding),
        sector=sector if sector and 0 < sector < 10_000 else _sector_in_name(name),
        # PDC has taken the neighbours' light out already.
        crowding=crowding if flux_source == "SAP" and 0 < crowding <= 1 else 1.0,
        simulated=header.text("SIMDATA") == "T",
    )


def _origin(flux: FloatArray, column: ColumnGetter, names: tuple[str, ...]) -> str:
    """Which of these columns the flux is, but for its normalisation; empty if none. A label may be out of date."""
    for name in names:
        if (values := column(name)) is not None:
            with np.errstate(all="ignore"):
                changes = np.abs(np.diff(np.log(np.abs(flux / values))))
            # Single precision rounds a ratio by less than this.
            if np.count_nonzero(changes < 1e-6) > 0.99 * np.count_nonzero(np.isfinite(changes)):
                return name
    return ""


def _with_provenance(photometry: Photometry, primary: Header) -> LightCurve:
    """The light curve, with the header's camera, CCD, data release and host."""
    return replace(
        make_light_curve(photometry),
        camera=primary.integer("CAMERA"),
        ccd=primary.integer("CCD"),
        data_release=primary.integer("DATA_REL"),
        host_tic_id=primary.integer("HOSTTIC"),
    )


def _sector_in_name(name: str) -> int | None:
    run = run_in_name(name)
    return run.first_sector if run and run.first_sector == run.last_sector else None
