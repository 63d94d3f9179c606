import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tessvet.cli import main
from tests.archive import releases
from tests.archive.releases import add_dv_files, add_sector, add_table

archive, store = releases.archive, releases.store


@pytest.fixture
def tessvet(archive, store, monkeypatch, capsys):
    """Runs a command, and returns its exit status and all that it printed."""
    monkeypatch.setenv("TESSVET_ARCHIVE", archive.url)
    monkeypatch.setenv("TESSVET_STORE", store)
    monkeypatch.setattr("logging.Logger.addHandler", lambda *_: None)  # main's would outlive the captured stream

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tessvet", *arguments])
        with pytest.raises(SystemExit) as raised:
            main()
        return raised.value.code, "".join(capsys.readouterr())

    return run


def test_fetch_exits_with_3_while_a_file_is_missing(tessvet, archive):
    names = add_sector(archive.folder, 9)
    archive.misbehave(names[0], 404, times=1)
    status, printed = tessvet("fetch", "--sector", "9")
    assert (status, f"missing {names[0]}" in printed) == (3, True)
    status, printed = tessvet("fetch", "--run", "s0009-s0009")
    assert (status, printed.startswith("s0009-s0009: 9 light curves and DV files")) == (0, True)


@pytest.mark.parametrize(
    "arguments", ["fetch", "fetch --sector 9 --run 9", "fetch --run x", "update --connections 0", "update --since 0"]
)
def test_wrong_usage_contacts_nobody(tessvet, archive, arguments):
    assert tessvet(*arguments.split())[0] == 2
    assert archive.requests == []


def test_a_dry_run_states_sizes_and_leaves_the_starting_sector_alone(tessvet, archive, store):
    add_sector(archive.folder, 9)
    add_table(archive.folder, 10)
    status, printed = tessvet("update", "--dry-run", "--since", "9")
    assert status == 0
    assert "s0009-s0009: 9 files, about 0.0 GB\ns0010-s0010: not ready" in printed
    assert not Path(store, "start.json").exists()
    assert not any("product/" in path for path in archive.requests)


def test_update_exits_with_0_when_not_ready_and_1_when_the_page_has_changed(tessvet, archive):
    status, printed = tessvet("update")
    assert (status, "no link to a TCE table" in printed) == (1, True)
    add_table(archive.folder, 10)
    status, printed = tessvet("update")
    assert (status, "Outcome: not ready" in printed) == (0, True)


def test_ctrl_c_during_a_download_says_so_and_a_rerun_finishes(tessvet, archive, store):
    names = add_sector(archive.folder, 9)
    archive.misbehave(names[0], "trickle", times=1)
    # A shell's background job inherits SIGINT as ignored.
    script = "import signal as s, tessvet.cli as cli; s.signal(s.SIGINT, s.default_int_handler); cli.main()"
    command = [sys.executable, "-c", script, "fetch", "--sector", "9"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not any(names[0] in path for path in archive.requests):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        printed = process.communicate()[1]
    assert (process.returncode, "Traceback" in printed) == (130, False)
    assert printed.endswith("interrupted; run the command again to finish\n")
    assert not [*Path(store).rglob(names[0]), *Path(store).rglob("*.partial")]
    assert tessvet("fetch", "--sector", "9")[0] == 0


def test_check_passes_on_an_archive_that_is_as_expected(tessvet, archive):
    for sector in (96, 97):
        add_sector(archive.folder, sector)
    add_table(archive.folder, 96, 97)
    add_dv_files(archive.folder, 96, 97)
    add_table(archive.folder, 98)
    archive.in_bucket = ("_lc.fits",)
    status, printed = tessvet("check-archive", "--bucket-endpoint", archive.url)
    assert status == 0
    assert "3 runs have both; s0098-s0098 is not ready" in printed
    others = [line.split(":")[0] for line in printed.splitlines() if not line.startswith("ok")]
    assert others == ["note   DV time series in the bucket", "note   DV file of a failed fit"]


@pytest.mark.parametrize(
    ("path_part", "fault", "subject"),
    [
        ("tce.html", "error_page", "TCE page"),
        ("_9_lc.sh", 404, "Scripts"),
        (".sh", 404, "Scripts"),
        ("_dvt.fits", "error_page", "DV time series"),
    ],
)
def test_check_names_what_has_changed(tessvet, archive, path_part, fault, subject):
    for sector in (9, 10):
        add_sector(archive.folder, sector)
    archive.misbehave(path_part, fault)
    status, printed = tessvet("check-archive")
    assert status == 1
    assert printed.endswith(f"has changed: {subject}\n")
