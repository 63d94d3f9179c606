"""The package as pip installs it, outside the checkout."""

import csv
import sys
from pathlib import Path

import pytest

import tessvet
from tests.commands import FOR_PIP, run

pytestmark = pytest.mark.real_data
ROOT = Path(__file__).parents[1]
WASP_126 = "*0000000025155310*"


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
    """An empty environment. Both sources go into it in turn, so that the dependencies are installed once."""
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", "--without-pip", folder, cwd=folder)
    return folder


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_the_base_package_is_light_and_classifies_searches_and_plots_a_real_planet(source, venv, real_data, tmp_path):
    pip = (sys.executable, "-m", "pip", "--python", venv / "bin/python")
    run(*pip, "uninstall", "--yes", "tessvet", cwd=tmp_path)
    run(*pip, "install", "--constraint", ROOT / "constraints.txt", source(tmp_path), cwd=tmp_path, **FOR_PIP)
    installed = {line.partition("==")[0] for line in run(*pip, "list", "--format=freeze", cwd=tmp_path).split()}
    assert "numba" in installed and not installed & {"torch", "mlflow-skinny", "pandas", "scikit-learn", "lightgbm"}
    assert sum(file.lstat().st_size for file in venv.rglob("*")) < 900e6
    place = run(venv / "bin/python", "-c", "import tessvet; print(tessvet.__file__)", cwd=tmp_path)
    assert place.startswith(str(venv))
    assert run(venv / "bin/tessvet", "--version", cwd=tmp_path).strip() == tessvet.__version__

    files = [*(real_data / "lc").glob(WASP_126), *(real_data / "dv").glob(WASP_126)]
    run(venv / "bin/tessvet", "classify", *files, "--out", "out", cwd=tmp_path)
    with (tmp_path / "out/catalogue.csv").open(encoding="utf-8-sig") as file:
        best = next(csv.DictReader(file))
    assert (best["tic_id"], best["predicted_class"]) == ("25155310", "planet") and best["model"].startswith("bundled")
    assert "uPlot" in (tmp_path / "out/report.html").read_text()

    run(venv / "bin/tessvet", "plot", "out", "25155310", "--out", "planet.png", cwd=tmp_path)
    assert (tmp_path / "planet.png").read_bytes().startswith(b"\x89PNG")
    assert "3.28" in run(venv / "bin/tessvet", "search", files[0], "--out", "searched", cwd=tmp_path)

    for extra, arguments in {"train": ["train", "."], "registry": ["classify", ".", "--model", "models:/a/1"]}.items():
        assert f'pip install "tessvet[{extra}]' in run(venv / "bin/tessvet", *arguments, cwd=tmp_path, status=1)
