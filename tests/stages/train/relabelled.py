"""Training inputs made from the shared simulated views."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tessvet import storage
from tessvet.schema import SERIES
from tessvet.views.table_features import FEATURE_NAMES


def with_columns(table, **columns):
    for name, values in columns.items():
        field = table.field(name)
        table = table.set_column(table.column_names.index(name), field, pa.array(values, field.type))
    return table


def stored(folder, *tables):
    for number, table in enumerate(tables):
        storage.write_table(str(folder / f"views-{number:03d}.parquet"), table)
    return [str(folder)]


def views_of(simulated_views, *, real=False, shuffled=False):
    """The simulated views, which can pass for real ones and have their labels shuffled."""
    views = pq.read_table(simulated_views / "views-default.parquet")
    views = with_columns(views, simulated=[not real] * len(views))
    if shuffled:
        views = with_columns(views, label=np.random.default_rng(0).permutation(views["label"].to_pylist()))
    return views


def tables_of(views, *, signal, stars=120):
    """Real TCEs with only a table row, whose features are `signal` higher for the planets."""
    is_planet = np.arange(stars) % 3 == 0
    features = np.random.default_rng(1).normal(size=(stars, len(FEATURE_NAMES))) + signal * is_planet[:, None]
    return with_columns(
        views.take([0] * stars),
        tic_id=range(1, stars + 1),
        tce_id=[f"{star}-1" for star in range(1, stars + 1)],
        simulated=[False] * stars,
        label=np.where(is_planet, "planet", "noise"),
        near_miss_of=[None] * stars,
        scalars=[None] * stars,
        table_features=pa.array(list(features.astype(np.float32)), SERIES),
    )
