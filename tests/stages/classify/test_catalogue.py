import gzip
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tessvet import storage
from tessvet.catalogue.folder import OUTPUT_NAMES
from tessvet.catalogue.summary import Provenance, Summary
from tessvet.errors import InputError, TessvetError, UsageError
from tessvet.stages.classify.cumulative import write_cumulative
from tessvet.stages.classify.open_catalogue import open_catalogue
from tessvet.stages.classify.write_catalogue import check_out, read_known_lists, write_catalogue
from tests.catalogue.made_up import catalogued, scored, series, tce, toi_list, unreadable


def test_the_folder_holds_what_is_returned(tmp_path):
    table = scored(unreadable("a.fits"), tce(2, period_days=4.0, p_planet=0.1), tce(**series()))
    catalogue, summary = write_catalogue(table, str(tmp_path), provenance=Provenance(tick="t"))
    assert {path.name for path in tmp_path.glob("[!.]*")} == set(OUTPUT_NAMES)
    assert pq.read_table(tmp_path / "catalogue.parquet").equals(catalogue)
    assert json.loads((tmp_path / "summary.json").read_text()) == summary.as_json()
    assert storage.load(str(tmp_path / "summary.json"), Summary) == summary
    assert catalogue["tce_id"].to_pylist() == ["1001-1-S1", "2-1-S1", "file:a.fits"]
    counts = [getattr(summary, key) for key in ("status", "tces", "with_light_curve", "scored", "unreadable", "tick")]
    assert counts == ["partial", 2, 1, 2, 1, "t"]


@pytest.mark.parametrize("rows", [[], [unreadable("a.fits")], [tce(first_sector=None) | {"last_sector": None}]])
def test_catalogues_with_little_in_them_can_be_written_twice(tmp_path, rows):
    for history in (None, None, str(tmp_path / "history")):
        assert len(catalogued(*rows, out=tmp_path / "out", history=history)[0]) == len(rows)


def test_without_out_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert catalogued(tce(), history="history")[1]["status"] == "complete"
    assert list(tmp_path.iterdir()) == []


def test_recall_names_the_missed_and_a_match_changes_no_score(tmp_path):
    rows = [tce(1), tce(1, 2, period_days=6.0, p_planet=0.1), tce(2, p_planet=0.2), tce(3, p_planet=None), tce(4)]
    lines = [f"{star},10{star}.01,{kind},2458326.0,,3.0,,2.4," for star, kind in enumerate(["KP", "CP", "CP", "FP"], 1)]
    matched, summary = catalogued(*rows, known=toi_list(tmp_path, *lines))
    recall = summary["known_planets"]
    assert (recall["count"], recall["found"], recall["unscored"]) == (2, 1, 1)
    assert [missed["known_id"] for missed in recall["missed"]] == ["TOI-102.01"]
    assert summary["known_lists"] == [
        {"name": "tois_2026-07-02.csv", "kind": "toi", "date": "2026-07-02", "objects": 4}
    ]
    assert all(matched[row["tce_id"]]["p_planet"] == row["p_planet"] for row in rows)


@pytest.mark.parametrize("name", OUTPUT_NAMES)
def test_someone_elses_file_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("tce_id,tic_id,my_notes\n")
    for attempt in (lambda: check_out(str(tmp_path)), lambda: catalogued(tce(), out=tmp_path)):
        with pytest.raises(TessvetError, match=f"{name} is not as tessvet wrote it"):
            attempt()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["tce_id,tic_id,my_notes\n"]


def test_a_catalogue_saved_again_by_a_spreadsheet_is_the_users(tmp_path):
    catalogued(tce(), out=tmp_path)
    (tmp_path / "catalogue.csv").write_text((tmp_path / "catalogue.csv").read_text().replace('"', ""))
    with pytest.raises(TessvetError, match=r"catalogue\.csv"):
        check_out(str(tmp_path))


def test_out_cannot_be_a_file_or_lie_below_one(tmp_path):
    (tmp_path / "file").touch()
    for out in ("file", "file/below"):
        with pytest.raises(TessvetError, match="is a file"):
            check_out(str(tmp_path / out))


@pytest.mark.parametrize("fails_at", ["catalogue.csv", "report.html", "catalogue.parquet", "summary.json"])
def test_an_interrupted_write_is_not_complete_and_a_rerun_finishes(tmp_path, monkeypatch, fails_at):
    catalogued(tce(), out=tmp_path)
    open_write = storage.open_write

    def until_disk_is_full(uri):
        if uri.endswith(fails_at):
            raise OSError("No space left on device")
        return open_write(uri)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(storage, "open_write", until_disk_is_full)
        catalogued(tce(p_planet=0.2), out=tmp_path)
    with pytest.raises(InputError, match=r"has no summary\.json"):
        open_catalogue(str(tmp_path))
    catalogued(tce(p_planet=0.2), out=tmp_path)
    assert open_catalogue(str(tmp_path))["p_planet"].to_pylist() == [0.2]


def test_lists_are_read_early_gzipped_or_not(tmp_path):
    [path] = toi_list(tmp_path, "1001,101.01,CP,2458326.0,,3.0,,2.4,")
    packed = gzip.compress(Path(path).read_bytes())
    (tmp_path / "tois.csv.gz").write_bytes(packed)
    (tmp_path / "cut.csv.gz").write_bytes(packed[:-20])
    lists = read_known_lists([str(tmp_path / "tois.csv.gz")])
    assert catalogued(tce(), known=lists)[0]["1001-1-S1"]["known_id"] == "TOI-101.01"
    for name, cause in {"absent.csv": "no such file", "": "is a folder", "cut.csv.gz": "was cut off"}.items():
        with pytest.raises(TessvetError, match=cause):
            read_known_lists([str(tmp_path / name)])


def test_an_ambiguous_date_is_refused():
    with pytest.raises(UsageError, match="write it as 2027-03-31"):
        catalogued(tce(), observing_date="01/02/2027")


@pytest.mark.services
def test_catalogue_and_history_in_a_bucket(s3_store):
    from tessvet import plot_candidate

    options = {"out": f"{s3_store}/out", "history": f"{s3_store}/history"}
    catalogued(tce(), **options)
    assert catalogued(tce(p_planet=0.1, **series()), **options)[1]["changes"] == {"class": 1}
    assert len(write_cumulative(options["history"], f"{s3_store}/all")[0]) == 1
    assert plot_candidate(options["out"], 1001).axes
    storage.write_bytes(f"{s3_store}/theirs/report.html", b"")
    with pytest.raises(TessvetError, match="will not be replaced"):
        check_out(f"{s3_store}/theirs")
    with pytest.raises(TessvetError, match="no bucket called absent"):
        check_out("s3://absent/out")


def test_a_catalogue_may_have_no_rows_and_an_account_of_its_stars(tmp_path):
    nothing, stars = scored(), pa.table({"tic_id": [7]})
    catalogue, summary = write_catalogue(nothing, str(tmp_path), provenance=Provenance(), stars=stars)
    assert (len(catalogue), summary.tces, (tmp_path / "stars.csv").read_text()) == (0, 0, '"tic_id"\n7\n')
    write_catalogue(nothing, str(tmp_path), provenance=Provenance())
    assert not (tmp_path / "stars.csv").exists()
