"""A small report, and what a vetter does on it."""

import numpy as np

from tests.catalogue.made_up import catalogued, series, tce, toi_list, unreadable

MARKUP = "</script><!--<script><img src=x onerror=alert(1)>$script"


def write_report(folder):
    gappy = series(2)
    gappy["plot_local_ppm"][3] = np.nan
    gappy["plot_secondary_ppm"][:] = np.nan
    rows = [
        tce(1, period_days=3.0, p_planet=0.99, **series(1)),
        tce(2, period_days=5.123456789012, p_planet=0.8, period_err_days=1e-4, epoch_err_days=1e-3, **gappy),
        tce(3, period_days=2.2, p_planet=0.9, odd_even_sigma=6.0, tess_mag=12.3, **series(3)),
        tce(4, period_days=13.7, p_planet=0.1, status="table_only"),
        unreadable(MARKUP),
    ]
    return report_of(folder / "out", *rows, known=toi_list(folder, f"1,101.01,CP,2458326.0,,3.0,,2.4,{MARKUP}"))


def report_of(out, *rows, **options):
    catalogued(*rows, out=out, **options)
    return (out / "report.html").as_uri()


def listed(page):
    return page.locator("#tces tbody td:first-child a")


def verdict_cells(page):
    return page.locator("#tces td.verdict")


def chosen_labels(page):
    return page.locator("#labels [aria-pressed=true]")


def downloaded(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value.path().read_text()


def save(page):
    return downloaded(page, "#save-verdicts")


def load(page, content, name="theirs.csv"):
    data = content if isinstance(content, bytes) else content.encode()
    page.set_input_files("#verdict-file", {"name": name, "mimeType": "text/csv", "buffer": data})
