"""Addresses of a TCE's pages at ExoFOP and MAST. Nothing here contacts them."""

from dataclasses import dataclass

import pyarrow as pa

from tessvet.archive import addresses
from tessvet.catalogue.columns import LINKS, filled
from tessvet.labels.rows import read_rows
from tessvet.spoc.names import parse_product_name

EXOFOP_TARGET = "https://exofop.ipac.caltech.edu/tess/target.php?id="


@dataclass(frozen=True, slots=True)
class _LinkedRow:
    tic_id: int | None
    tce_number: int | None
    dv_file: str | None
    simulated: bool | None
    ephemeris_source: str | None


def with_links(catalogue: pa.Table) -> pa.Table:
    """Fill the link columns. A simulation gets none: they would lead to the real star whose number it borrows."""
    rows = []
    for tce in read_rows(catalogue, _LinkedRow):
        links = {}
        if tce.tic_id and not tce.simulated:
            links["exofop_url"] = f"{EXOFOP_TARGET}{tce.tic_id}"
            product = parse_product_name(tce.dv_file or "")
            if product and product.tic_id is not None and product.pipeline_run is not None:
                star = addresses.product(f"tess{product.stamp}-{product.run}-{product.tic_id:016d}")
                links["dv_mini_report_url"] = f"{star}-{product.pipeline_run:05d}_dvm.pdf"
                links["dv_report_url"] = f"{star}-{product.pipeline_run:05d}_dvr.pdf"
                if tce.tce_number and tce.ephemeris_source != "candidates":
                    links["dv_summary_url"] = f"{star}-{tce.tce_number:02d}-{product.pipeline_run:05d}_dvs.pdf"
        rows.append(links)
    return filled(catalogue, {field.name: [links.get(field.name) for links in rows] for field in LINKS})
