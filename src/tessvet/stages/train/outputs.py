"""What a model's members say of stored examples."""

import numpy as np

from tessvet.core.arrays import BoolArray
from tessvet.core.progress import track
from tessvet.models.ensemble import Model
from tessvet.models.scores import Outputs
from tessvet.stages.train.examples import ROWS_PER_BATCH, Examples
from tessvet.training.calibrate import Labelled


def outputs_of(model: Model, examples: Examples) -> Outputs:
    outputs, start = Outputs.empty(model.description, len(examples.index)), 0
    columns = ["tic_id", "host_tic_id", "table_features", "scalars", *model.description.network.views]
    for batch in track(examples.batches(columns), "Scoring", total=-(-len(examples.index) // ROWS_PER_BATCH)):
        for classes, logits in model.outputs(batch).logits.items():
            outputs.logits[classes][:, start : start + len(batch)] = logits
        start += len(batch)
    return outputs


def labelled_rows(examples: Examples, usable: BoolArray) -> Labelled:
    value = examples.values
    return Labelled(value("label", ""), value("star", 0), value("mes", np.nan), value("simulated", False), usable)
