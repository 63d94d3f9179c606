"""Labelled TCEs with their scores, and the parts that an evaluation is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.vocabulary import PLANET_LABELS, TRAINING_LABELS
from tessvet.models.cnn.settings import class_of
from tessvet.models.description import Description

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A row of a table on the page, by column heading.
TableRow = Mapping[str, object]


@dataclass(frozen=True, slots=True)
class Scored:
    """Examples with their scores.

    `columns` has the examples' index and their scores, with NaN, "" or False for a missing value.

    `logits` is as in `Outputs`. `flux_views` gives the global and local flux of rows, by their `row` column.
    """

    columns: dict[str, np.ndarray]
    logits: dict[int, FloatArray]
    description: Description
    flux_views: Callable[[IntArray], list[tuple[FloatArray, FloatArray]]]

    @staticmethod
    def arrays(table: pa.Table) -> dict[str, np.ndarray]:
        blanks = {pa.string(): "", pa.bool_(): False, pa.int64(): 0, pa.float64(): np.nan}
        return {f.name: np.asarray(table[f.name].fill_null(blanks[f.type])) for f in table.schema}

    def __len__(self) -> int:
        return len(self.columns["row"])

    def __getitem__(self, name: str) -> Any:
        return self.columns[name]

    def where(self, chosen: BoolArray | IntArray) -> Scored:
        columns = {name: values[chosen] for name, values in self.columns.items()}
        return replace(self, columns=columns, logits={key: value[:, chosen] for key, value in self.logits.items()})

    def has_label(self, *labels: str) -> BoolArray:
        return np.isin(self["label"], labels)

    @property
    def labelled(self) -> Scored:
        return self.where(self.has_label(*TRAINING_LABELS))

    @property
    def is_planet(self) -> BoolArray:
        return self.has_label(*PLANET_LABELS)

    @property
    def has_both_sides(self) -> bool:
        return bool(0 < self.is_planet.sum() < len(self))

    def targets(self, classes: int) -> IntArray:
        return np.array([class_of(label, classes) for label in self["label"]], int)


@dataclass(frozen=True, slots=True)
class Section:
    """One table or figure of an evaluation. Its files and its logged `metrics` go by `name`."""

    name: str
    title: str
    note: str = ""
    rows: Sequence[TableRow] = ()
    figure: Figure | None = None
    metrics: dict[str, float] = field(default_factory=dict)
    headline: str = ""
