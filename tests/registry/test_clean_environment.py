"""The registered model, in a new environment that pip makes from the model's own requirements."""

import json
import sys
from pathlib import Path

import mlflow
import numpy as np
import pytest

from tessvet.stages.train.register import register_bundled
from tests.commands import FOR_PIP, run

pytestmark = pytest.mark.services
SCORE_THE_EXAMPLE = """
import json, sys, mlflow
model = mlflow.pyfunc.load_model("models:/tessvet@champion")
scores = model.predict(model.input_example)
print(json.dumps([sys.modules["tessvet"].__file__, scores.p_planet.tolist(), scores.evidence.tolist()]))
"""


def test_the_model_loads_from_its_own_requirements_and_scores_its_example(mlflow_server, tmp_path):
    uri = register_bundled(str(tmp_path / "store")).uri
    here = mlflow.pyfunc.load_model(uri)
    requirements = Path(mlflow.pyfunc.get_model_dependencies(uri))
    assert "torch" not in requirements.read_text()

    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    python = tmp_path / "venv/bin/python"
    install = ("--python", python, "install", "--quiet", "--no-compile", "--requirement", requirements)
    run(sys.executable, "-m", "pip", *install, cwd=tmp_path, **FOR_PIP)
    source, scores, evidence = json.loads(run(python, "-c", SCORE_THE_EXAMPLE, cwd=tmp_path))
    assert "tessvet.zip" in source and evidence == ["both"] * 3
    np.testing.assert_allclose(scores, here.predict(here.input_example).p_planet, atol=1e-6)
