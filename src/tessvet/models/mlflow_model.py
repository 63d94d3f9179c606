"""The code that MLflow stores with a model, and runs when the model is pulled."""

import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from joblib import cpu_count
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel


class Ensemble(PythonModel):
    # Otherwise MLflow asks for type hints on `predict` at every load, and would read them in place of the signature.
    _skip_type_hint_validation = True

    def load_context(self, context: Any) -> None:
        # MLflow's own `code_paths` would put this copy ahead of an installed tessvet, for the rest of the program.
        if find_spec("tessvet") is None:
            sys.path.append(context.artifacts["package"])
        from tessvet.models.ensemble import Model

        folder = Path(context.artifacts["ensemble"])
        self.model = Model.open(context.model_config["name"], lambda name: (folder / name).read_bytes(), cpu_count())

    def predict(self, context, model_input, params=None):  # type: ignore[no-untyped-def]
        """Score a data frame of views, as `tessvet.preprocess` makes them, or of a TCE table, row for row."""
        from tessvet.models.frames import score_frame

        return score_frame(self.model, model_input)


set_model(Ensemble())
