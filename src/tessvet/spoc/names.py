"""What the mission's file names say."""

import re
from dataclasses import dataclass
from enum import StrEnum

from tessvet.core.sectors import sector_dates_btjd
from tessvet.errors import UsageError


class FileKind(StrEnum):
    """What a file is. The values are stored in plans."""

    LIGHT_CURVE = "lc"
    FAST_LIGHT_CURVE = "fast_lc"
    CSV_LIGHT_CURVE = "csv_lc"
    DV_SERIES = "dvt"
    DV_RESULTS = "dvr_xml"
    DV_REPORT_PDF = "dvr_pdf"
    DV_MINI_REPORT_PDF = "dvm_pdf"
    DV_SUMMARY_PDF = "dvs_pdf"
    TCE_TABLE = "tce_table"
    TRUTH = "truth"
    VIEWS = "views"
    OTHER = "other"  # lies beside the data without being any
    UNREADABLE = "unreadable"
    OPTION_TABLE = "table"  # named by an option, such as --known


@dataclass(frozen=True, slots=True, order=True)
class SearchRun:
    """The sectors that one transit search covered. A star may be in only some of them."""

    first_sector: int
    last_sector: int

    def __str__(self) -> str:
        return f"s{self.first_sector:04d}-s{self.last_sector:04d}"

    def covers(self, sector: int) -> bool:
        return self.first_sector <= sector <= self.last_sector

    @property
    def start_btjd(self) -> float:
        """The scheduled start of its first sector. Data begin up to two days later."""
        return sector_dates_btjd(self.first_sector)[0]

    @property
    def end_btjd(self) -> float:
        return sector_dates_btjd(self.last_sector)[1]

    @property
    def span_days(self) -> float:
        """Its scheduled length: 25 to 29 days a sector, but 55 and 57 for sectors 97 and 98."""
        return self.end_btjd - self.start_btjd

    @classmethod
    def parse(cls, text: str) -> SearchRun:
        """Parse `s0014-s0026`, `14-26`, `s0014` or `14`."""
        match = re.fullmatch(r"s?(\d{1,4})(?:\s*-\s*s?(\d{1,4}))?", text.strip(), re.IGNORECASE)
        if not match or not 0 < int(match[1]) <= int(match[2] or match[1]):
            raise UsageError(f"{text!r} is not a search run; write a sector, such as 14, or a range: s0014-s0026")
        return cls(int(match[1]), int(match[2] or match[1]))


@dataclass(frozen=True, slots=True)
class ProductName:
    """The parts of a SPOC file name. Of two DV products, the newer has the higher `pipeline_run`, not stamp."""

    kind: FileKind
    stamp: str
    run: SearchRun
    tic_id: int | None = None
    pipeline_run: int | None = None
    tce_number: int | None = None


_ONE = r"tess(?P<stamp>\d{13})-s(?P<first>\d{4})"
_RANGE = _ONE + r"-s(?P<last>\d{4})"
_TIC = r"-(?P<tic>\d{16})"
_DV = _RANGE + _TIC + r"-(?P<pipeline_run>\d{5})"
_PATTERNS: dict[FileKind, re.Pattern[str]] = {
    FileKind.LIGHT_CURVE: re.compile(_ONE + _TIC + r"-\d{4}-[sa]_lc\.fits(\.gz)?"),
    FileKind.FAST_LIGHT_CURVE: re.compile(_ONE + _TIC + r"-\d{4}-a_fast-lc\.fits(\.gz)?"),
    FileKind.DV_SERIES: re.compile(_DV + r"_dvt\.fits(\.gz)?"),
    FileKind.DV_RESULTS: re.compile(_DV + r"_dvr\.xml(\.gz)?"),
    FileKind.DV_REPORT_PDF: re.compile(_DV + r"_dvr\.pdf"),
    FileKind.DV_MINI_REPORT_PDF: re.compile(_DV + r"_dvm\.pdf"),
    FileKind.DV_SUMMARY_PDF: re.compile(_RANGE + _TIC + r"-(?P<tce>\d{2})-(?P<pipeline_run>\d{5})_dvs\.pdf"),
    FileKind.TCE_TABLE: re.compile(_RANGE + r"_dvr-tcestats\.csv(\.gz)?"),
}


def parse_product_name(name: str) -> ProductName | None:
    """The parts of a bare file name, or None if SPOC would not have written it."""
    for kind, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(name):
            parts = {key: int(value) for key, value in match.groupdict().items()}
            run = SearchRun(parts["first"], parts.get("last", parts["first"]))
            return ProductName(kind, match["stamp"], run, parts.get("tic"), parts.get("pipeline_run"), parts.get("tce"))
    return None


def tic_in_name(name: str) -> int | None:
    """The star in a name that a user chose, such as `TIC_123_s0001.csv`."""
    match = re.search(r"tic[\s_-]*(?:id)?[\s_-]*(\d{1,16})(?!\d)", name, re.IGNORECASE)
    match = match or re.search(r"(?<!\d)(0{4}\d{12})(?!\d)", name) or re.match(r"(\d{5,11})(?![\d-])", name)
    return int(match[1]) if match else None


def run_in_name(name: str) -> SearchRun | None:
    """The sector or range in a name that a user chose, such as `TIC123_sector14.csv` or `s0014-s0026.csv`."""
    sector = r"s(?:ec(?:tor)?)?[\s_-]?(\d{1,4})(?!\d)"
    match = re.search(rf"(?<![a-z]){sector}(?:-s?(\d{{1,4}})(?!\d))?", name, re.IGNORECASE)
    if not match or int(match[1]) == 0:
        return None
    return SearchRun(int(match[1]), max(int(match[1]), int(match[2] or 0)))


def tce_id(tic_id: int, tce_number: int, run: SearchRun | None) -> str:
    """A TCE's id: `261136679-1-S1`, or `261136679-1-S1-13` for a multi-sector run."""
    if run is None:
        return f"{tic_id}-{tce_number}"
    last = f"-{run.last_sector}" if run.last_sector != run.first_sector else ""
    return f"{tic_id}-{tce_number}-S{run.first_sector}{last}"
