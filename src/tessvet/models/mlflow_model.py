"""The code that MLflow stores with a model, and runs when the model is pulled."""

from pathlib import Path
from typing import Any

import pyarrow as pa
from joblib import cpu_count
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel

from tessvet.models.ensemble import Model
from tessvet.schema import SERIES


class Ensemble(PythonModel):
    # Otherwise MLflow asks for type hints on `predict` at every load, and would read them in place of the signature.
    _skip_type_hint_validation = True

    def load_context(self, context: Any) -> None:
        folder = Path(context.artifacts["ensemble"])
        self.model = Model.open(context.model_config["name"], lambda name: (folder / name).read_bytes(), cpu_count())

    def predict(self, context, model_input, params=None):  # type: ignore[no-untyped-def]
        """Scores for a data frame of views, as `tessvet.preprocess` makes them, in the same order."""
        kinds = dict.fromkeys(["table_features", "scalars", *self.model.description.network.views], SERIES)
        kinds |= {"tic_id": pa.float64(), "host_tic_id": pa.float64()}
        given = [name for name in kinds if name in model_input]
        columns = {name: pa.array(model_input[name], kinds[name], from_pandas=True) for name in given}
        scores = self.model.score(pa.table(columns)).to_pandas()
        return scores.set_axis(model_input.index)


set_model(Ensemble())
