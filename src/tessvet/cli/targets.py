"""The command that says what to observe, and when."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from tessvet.cli.report import NAMES, Folder
from tessvet.errors import UsageError

if TYPE_CHECKING:
    import pyarrow as pa

    from tessvet.catalogue.observing.site import Nights

DEFAULT_MIN_ALTITUDE_DEG = 30.0
NOTES_SHOWN = 10


def targets(
    folder: Folder,
    candidates: Annotated[list[str] | None, typer.Argument(help=f"Each a {NAMES}. Default: likely planets.")] = None,
    date: Annotated[str | None, typer.Option(help="The (first) night, as 2027-03-31.  [default: today]")] = None,
    new: Annotated[bool, typer.Option("--new", help="Leave out what is already in a list.")] = False,
    out: Annotated[str | None, typer.Option(help="Also write them as a Tapir target list.")] = None,
    site: Annotated[
        str | None,
        typer.Option(help="List the transits seen from LATITUDE,LONGITUDE[,METRES], as -30.17,-70.81,2200."),
    ] = None,
    until: Annotated[str | None, typer.Option(help="With --site: the last night.  [default: --date]")] = None,
    min_altitude: Annotated[
        float | None, typer.Option(help=f"With --site: in degrees.  [default: {DEFAULT_MIN_ALTITUDE_DEG:g}]")
    ] = None,
    transits: Annotated[str | None, typer.Option(help="With --site: also write the transits as CSV.")] = None,
) -> None:
    """List targets with their next transit, or the transits that can be seen from a site."""
    from tessvet.stages.classify.targets import choose_targets, list_transits

    if site is None and (until, min_altitude, transits) != (None, None, None):
        raise UsageError("--until, --min-altitude and --transits need --site")
    if transits is not None and transits == out:
        raise UsageError("--out and --transits name the same file")
    nights = None if site is None else _nights(site, date, until, min_altitude)
    date = nights.first.isoformat() if nights else date or datetime.now(UTC).date().isoformat()
    chosen = choose_targets(folder, out, observing_date=date, names=candidates or (), only_new=new)
    if nights:
        seen = list_transits(chosen, nights, transits)
        _print_transits(seen, nights)
    else:
        _print_next_transits(chosen)
    for line in _cautions(chosen, seen if nights else chosen, is_placed=bool(out or nights), only_new=new):
        typer.echo(line, err=True)


def _nights(site_text: str, first: str | None, last: str | None, min_altitude_deg: float | None) -> Nights:
    from tessvet.catalogue.observing.site import Nights, Site
    from tessvet.catalogue.timing import parse_date

    site = Site.parse(site_text)
    first_night = parse_date(first) if first else site.tonight()
    altitude_deg = DEFAULT_MIN_ALTITUDE_DEG if min_altitude_deg is None else min_altitude_deg
    return Nights(site, first_night, parse_date(last) if last else first_night, altitude_deg)


def _cell(value: float | None, width: int, decimals: int) -> str:
    return f"{'unknown':>{width}}" if value is None else f"{value:{width}.{decimals}f}"


def _print_next_transits(chosen: pa.Table) -> None:
    formats = {
        "p_planet": (9, 3),
        "period_days": (14, 6),
        "next_transit_bjd_tdb": (22, 4),
        "timing_error_minutes": (22, 1),
    }
    print(f"{'tce_id':<24}" + "".join(f"{name:>{width}}" for name, (width, _) in formats.items()))
    for tce in chosen.select(["tce_id", *formats]).to_pylist():
        print(f"{tce['tce_id']:<24}" + "".join(_cell(tce[name], *form) for name, form in formats.items()))


def _print_transits(transits: pa.Table, nights: Nights) -> None:
    print(
        f"{len(transits):,} transits above {nights.min_altitude_deg:g} degrees from {nights.site}, "
        f"in the nights of {nights.first} to {nights.last}"
    )
    if len(transits):
        print(
            f"{'tce_id':<22}{'known':<14}{'ingress_utc':<18}{'middle':<7}{'egress':<6}{'error_min':>10}"
            f"{'altitudes':>13}{'seen':>6}{'moon':>6}{'moon_deg':>9}{'depth_ppm':>10}{'tess_mag':>9}"
        )
    for row in transits.to_pylist():
        altitudes = "".join(f"{row[f'{moment}_altitude_deg']:4.0f}" for moment in ("ingress", "middle", "egress"))
        moon_deg = f"{row['moon_separation_deg']:9.0f}" if row["moon_altitude_deg"] > 0 else f"{'down':>9}"
        print(
            f"{row['tce_id']:<21} {_printable(row['known_name'] or row['known_id'] or ''):<13} "
            f"{row['ingress_utc'][:16]:<18}{row['middle_utc'][11:16]:<7}{row['egress_utc'][11:16]:<6}"
            f"{_cell(row['timing_error_minutes'], 10, 1)} {altitudes}{row['visible_share']:6.0%}"
            f"{row['moon_illumination']:6.0%}{moon_deg}{_cell(row['depth_ppm'], 10, 0)}{_cell(row['tess_mag'], 9, 1)}"
        )


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def _cautions(chosen: pa.Table, listed: pa.Table, *, is_placed: bool, only_new: bool) -> Sequence[str]:
    """What the observer should know of the `listed` rows, and which of the `chosen` ones could not be listed."""
    from tessvet.catalogue.notices import list_notices
    from tessvet.catalogue.observing.best_ephemeris import disagreements

    lines = [f"{tce_id}: {note}" for tce_id, note in disagreements(chosen, among=listed["tce_id"])]
    if len(lines) > NOTES_SHOWN:
        lines[NOTES_SHOWN:] = [f"{len(lines) - NOTES_SHOWN:,} more ephemerides are in doubt: see ephemeris_note"]
    if is_placed and (count := chosen["ra_deg"].null_count):
        lines.append(f"{count:,} targets are left out: a position needs a FITS light curve, a DV file or a known list")
    if is_placed and (count := chosen["period_days"].null_count):
        lines.append(f"{count:,} targets are left out: they are single transits with no period")
    if only_new and (count := chosen["known_state"].to_pylist().count("not_checked")):
        lines.append(f"{count:,} targets were never checked against a TOI list, and may not be new")
    return [*lines, *(list_notices(chosen, ()) if only_new else ())]
