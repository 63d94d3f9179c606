"""The table model's inputs: one vector for each TCE, from its own search run's table and nothing else."""

import numpy as np
from numpy.typing import NDArray

from tessvet.models.table.row_features import row_features
from tessvet.models.table.run_context import run_context
from tessvet.models.table.star_context import star_context
from tessvet.spoc.tce_table import TceTable
from tessvet.views.table_features import FEATURE_NAMES

__all__ = ["FEATURE_NAMES", "table_features"]


def table_features(table: TceTable) -> NDArray[np.float32]:
    """Compute every table feature: (rows, len(FEATURE_NAMES)), with NaN for what the table does not give."""
    features = np.full((len(table), len(FEATURE_NAMES)), np.nan, dtype=np.float32)
    # Real rows hold zeros and values beyond float32; what cannot be computed from them is missing.
    with np.errstate(all="ignore"):
        own = row_features(table)
        for name, values in (own | star_context(table, own) | run_context(table, own)).items():
            features[:, FEATURE_NAMES.index(name)] = values
    features[np.isinf(features)] = np.nan
    return features
