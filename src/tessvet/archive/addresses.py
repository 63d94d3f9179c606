"""The URLs of MAST and ExoFOP. Each is built here from a checked name; none is taken from a listing."""

from tessvet.spoc.names import ProductName, SearchRun

_TESS = "https://archive.stsci.edu/missions/tess"
TCE_PAGE = "https://archive.stsci.edu/tess/bulk_downloads/bulk_downloads_tce.html"
PUBLIC_BUCKET = "stpubdata"
KNOWN_LISTS = {
    "toi": "https://exofop.ipac.caltech.edu/tess/download_toi.php?sort=toi&output=csv",
    "ctoi": "https://exofop.ipac.caltech.edu/tess/download_ctoi.php?sort=ctoi&output=csv",
    "tess-ebs": "https://archive.stsci.edu/hlsps/tess-ebs/hlsp_tess-ebs_tess_lcf-ffi_s0001-s0026_tess_v1.0_cat.csv",
}


def tce_table(name: str) -> str:
    return f"{_TESS}/catalogs/tce/{name}"


def dv_script(run: SearchRun) -> str:
    stem = f"sector_{run.first_sector}" if run.first_sector == run.last_sector else f"multisector_{run}"
    return f"{_TESS}/download_scripts/sector/tesscurl_{stem}_dv.sh"


def light_curve_script(sector: int) -> str:
    return f"{_TESS}/download_scripts/sector/tesscurl_sector_{sector}_lc.sh"


def product(name: str) -> str:
    return f"https://mast.stsci.edu/api/v0.1/Download/file/?uri=mast:TESS/product/{name}"


def bucket_key(name: str, parts: ProductName) -> str:
    """A product's key in the public bucket. A multi-sector file lies under the last sector of its run."""
    tic = f"{parts.tic_id:016d}"
    return f"tess/public/tid/s{parts.run.last_sector:04d}/{tic[:4]}/{tic[4:8]}/{tic[8:12]}/{tic[12:]}/{name}"
