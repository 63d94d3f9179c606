"""The package as pip installs it, outside the checkout."""

import csv
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import tessvet

pytestmark = pytest.mark.real_data
ROOT = Path(__file__).parents[1]
WASP_126 = "*0000000025155310*"


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(folder):
    """By way of the source archive, as a release is built."""
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    return wheel


def git_url(folder):
    """A repository of the files as they are now, less those that git ignores."""
    git = ("git", f"--git-dir={folder / 'tessvet.git'}", f"--work-tree={ROOT}")
    run("git", "init", "--bare", "tessvet.git", cwd=folder)
    run(*git, "add", "--all", cwd=folder)
    run(*git, "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "--message=Test", cwd=folder)
    return f"git+{(folder / 'tessvet.git').as_uri()}"


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """With Python's own pip. It borrows the dependencies: the image's build is what installs those from nothing."""
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder, cwd=folder)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return folder


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_the_installed_command_scores_a_real_planet_with_the_bundled_model(source, venv, real_data, tmp_path):
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--force-reinstall")
    run(venv / "bin/pip", "install", *offline, source(tmp_path), cwd=tmp_path)
    place = run(venv / "bin/python", "-c", "import tessvet; print(tessvet.__file__)", cwd=tmp_path)
    assert place.startswith(str(venv))
    assert run(venv / "bin/tessvet", "--version", cwd=tmp_path).strip() == tessvet.__version__

    files = [*(real_data / "lc").glob(WASP_126), *(real_data / "dv").glob(WASP_126)]
    run(venv / "bin/tessvet", "classify", *files, "--out", "out", cwd=tmp_path)
    with (tmp_path / "out/catalogue.csv").open(encoding="utf-8-sig") as file:
        best = next(csv.DictReader(file))
    assert (best["tic_id"], best["predicted_class"]) == ("25155310", "planet") and best["model"].startswith("bundled")
    assert "uPlot" in (tmp_path / "out/report.html").read_text()
