"""Say what a file is from its name or, failing that, from its first bytes."""

import gzip
import io
import zlib
from dataclasses import dataclass

from tessvet.core.limits import MIB
from tessvet.errors import InputError
from tessvet.spoc import candidates, known_lists, lightcurve, tce_table
from tessvet.spoc.fits import SIGNATURE, read_primary_header
from tessvet.spoc.names import FileKind, parse_product_name, tic_in_name
from tessvet.spoc.products import SPOC, product_of
from tessvet.spoc.text_table import TIC_NAMES, has_header
from tessvet.spoc.truth import TRUTH_NAME

HEAD_BYTES = 65536
GZIP_SIGNATURE = b"\x1f\x8b"
VERDICTS_NOTE = "verdicts; put the file in the --out folder"
_FOREIGN = {
    b"%PDF": "is a PDF document, not data",
    b"PK\x03\x04": "is a zip archive or a spreadsheet workbook; unpack it, or save it as CSV",
    b"\xfd7zXZ": "is xz-compressed; decompress it first",
    b"BZh": "is bzip2-compressed; decompress it first",
    b"#!/": "is a script, not data; `tessvet fetch` does the work of MAST's download scripts",
    b"\x89PNG": "is a picture, not data",
}


@dataclass(frozen=True, slots=True)
class Identity:
    """What a file is, and of which star. For the kinds `other` and `unreadable`, `note` says what it is instead."""

    kind: FileKind
    tic_id: int | None = None
    note: str = ""


def identify_by_name(name: str) -> Identity | None:
    if TRUTH_NAME.fullmatch(name):
        return Identity(FileKind.TRUTH)
    if name.endswith(".parquet"):
        return Identity(FileKind.VIEWS)
    product = parse_product_name(name)
    if product is None:
        return None
    if product.kind in (FileKind.DV_REPORT_PDF, FileKind.DV_MINI_REPORT_PDF, FileKind.DV_SUMMARY_PDF):
        return Identity(FileKind.OTHER, note="a DV report in PDF")
    return Identity(FileKind.LIGHT_CURVE if product.kind == FileKind.FAST_LIGHT_CURVE else product.kind, product.tic_id)


def identify_by_content(head: bytes, name: str) -> Identity:
    """Identify a file by its first HEAD_BYTES. Raises InputError, saying what it is, if it is nothing that we read."""
    if head.startswith(GZIP_SIGNATURE):
        head = _gunzip_head(head, name)
    refuse_foreign(head, name)
    if head.startswith(SIGNATURE):
        header = read_primary_header(head, name)
        if "TargetPixel" in header.text("CREATOR") or "astrocut" in header.text("CREATOR"):
            raise InputError(name, lightcurve.IS_PIXEL_FILE)
        if cause := lightcurve.why_not_read(header):
            return Identity(FileKind.UNREADABLE, lightcurve.tic_of(header, name), cause)
        # TGLC's files, and others, may keep an image ahead of their table.
        if product_of(header) == SPOC and len(head) == HEAD_BYTES and b"XTENSION= 'BINTABLE" not in head:
            raise InputError(name, "is a FITS image, not a light curve")
        return Identity(
            FileKind.DV_SERIES if header.text("NUMTCES") else FileKind.LIGHT_CURVE, lightcurve.tic_of(header, name)
        )
    if b"dvTargetResults" in head[:2000]:
        return Identity(
            FileKind.DV_RESULTS, tic_in_name(head.partition(b"ticId=")[2][:20].decode("latin-1").replace('"', "tic", 1))
        )
    if has_header(head, tce_table.HEADER_NEEDS):
        return Identity(FileKind.TCE_TABLE)
    if has_header(head, lightcurve.HEADER_NEEDS):
        return Identity(FileKind.CSV_LIGHT_CURVE, tic_in_name(name))
    if has_header(head, (("tce_id", "signal_id"), ("label", "verdict"))) and not has_header(head, (("p_planet",),)):
        return Identity(FileKind.OTHER, note=VERDICTS_NOTE)
    if has_header(head, known_lists.HEADER_NEEDS) and not has_header(
        head, (TIC_NAMES, ("duration_hours",), ("period_days",), ("epoch_btjd",))
    ):
        return Identity(FileKind.OTHER, note="a list of known objects; give it with --known")
    if has_header(head, candidates.HEADER_NEEDS):
        return Identity(FileKind.OTHER, note="a list of signals; give it with --candidates")
    if has_header(head, (TIC_NAMES,)) or has_header(head, (("tce_id",),)):
        return Identity(FileKind.OTHER, note="a table of stars that is no TCE table")
    if b"\0" in head[:4096]:
        raise InputError(name, "is neither FITS nor UTF-8 text; if it is a table, save it as CSV (UTF-8)")
    raise InputError(name, "is not a light curve (no time and flux columns), a DV file or a TCE table")


def refuse_foreign(head: bytes, name: str) -> None:
    """Raise InputError for an empty file, a web page, an archive or another known format that is not data."""
    start = head[:500].lstrip().lower()
    if not start:
        raise InputError(name, "is empty")
    for signature, cause in _FOREIGN.items():
        if head.startswith(signature):
            raise InputError(name, cause)
    if start.startswith((b"<!doctype html", b"<html", b"<head", b"<error", b'{"')) or b"<error>" in start:
        raise InputError(name, "is a saved web page or error message, not data; download it again")


def gunzip(data: bytes, name: str, *, limit_bytes: int) -> bytes:
    """Decompress no more than the limit."""
    content = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            while block := stream.read(MIB):
                content.write(block)
                if content.tell() > limit_bytes:
                    raise InputError(name, f"is over the limit of {limit_bytes // MIB} MiB when decompressed")
    except EOFError:
        raise InputError(name, "is a gzip file that was cut off") from None
    except (zlib.error, gzip.BadGzipFile) as error:
        raise InputError(name, f"is a damaged gzip file ({error})") from None
    return content.getvalue()


def _gunzip_head(head: bytes, name: str) -> bytes:
    try:
        return zlib.decompressobj(wbits=31).decompress(head, HEAD_BYTES)
    except zlib.error as error:
        raise InputError(name, f"is a damaged gzip file ({error})") from None
