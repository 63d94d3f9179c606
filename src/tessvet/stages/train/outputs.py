"""What a model's members say of stored examples."""

from dataclasses import replace

import numpy as np
import safetensors.numpy

from tessvet import storage
from tessvet.core.arrays import BoolArray
from tessvet.core.progress import track
from tessvet.models.description import Description
from tessvet.models.ensemble import Model
from tessvet.models.scores import Outputs
from tessvet.stages.train.examples import ROWS_PER_BATCH, Examples
from tessvet.training.calibrate import Labelled

OUTPUTS_FILE = "outputs.safetensors"


def outputs_of(model: Model, examples: Examples) -> Outputs:
    """Run a model's members on all examples."""
    outputs, start = Outputs.empty(model.description, len(examples.index)), 0
    columns = ["tic_id", "host_tic_id", "table_features", "scalars", *model.description.network.views]
    for batch in track(examples.batches(columns), "Scoring", total=-(-len(examples.index) // ROWS_PER_BATCH)):
        said = model.outputs(batch)
        outputs.tree_odds[:, start : start + len(batch)] = said.tree_odds
        for classes, logits in said.logits.items():
            outputs.logits[classes][:, start : start + len(batch)] = logits
        start += len(batch)
    return outputs


def save_outputs(work: str, outputs: Outputs) -> None:
    """Store the out-of-fold outputs in a run's work folder, for its evaluation."""
    arrays = {"trees": outputs.tree_odds} | {str(classes): logits for classes, logits in outputs.logits.items()}
    storage.write_bytes(storage.join(work, OUTPUTS_FILE), safetensors.numpy.save(arrays))


def load_outputs(work: str, description: Description) -> Outputs:
    """Read what `save_outputs` stored."""
    arrays = safetensors.numpy.load(storage.read_bytes(storage.join(work, OUTPUTS_FILE)))
    logits = {classes: arrays[str(classes)] for classes in description.class_counts}
    return replace(Outputs.empty(description, arrays["trees"].shape[1]), tree_odds=arrays["trees"], logits=logits)


def labelled_rows(examples: Examples, usable: BoolArray) -> Labelled:
    value = examples.values
    return Labelled(value("label", ""), value("star", 0), value("mes", np.nan), value("simulated", False), usable)
