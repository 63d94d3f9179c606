"""Labelled examples for training and evaluation: views from files or from storage, in one table."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tessvet import storage
from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.orbits import Body
from tessvet.core.tables import conform
from tessvet.core.vocabulary import TRAINING_LABELS, Label, Status
from tessvet.errors import InputError, TessvetError
from tessvet.labels.sources import LABELS_SCHEMA, LabelSources, label_tces
from tessvet.labels.user import read_user_labels
from tessvet.labels.words import LabelSource
from tessvet.models.cnn.settings import NetworkSettings
from tessvet.models.description import NearMisses
from tessvet.models.ensemble import stars_of
from tessvet.models.inputs import NetworkInputs, is_filled, network_inputs
from tessvet.schema import FLAG, INTEGER, column
from tessvet.spoc.known_lists import read_known
from tessvet.spoc.names import FileKind
from tessvet.spoc.truth import read_truth
from tessvet.stages.classify.find_inputs import read_input, read_table_file
from tessvet.stages.classify.plan import Plan
from tessvet.stages.classify.shards import stored_views_schema
from tessvet.views.recipe import ViewRecipe
from tessvet.views.table import PLAN_FIELDS, recipe_of, reorder_inputs, views_schema

ROWS_PER_BATCH = 2048
_ADDED = [
    column("star", INTEGER, "The star that splits go by"),
    column("has_views", FLAG, "Whether there is a light curve"),
    column("has_table", FLAG, "Whether there are a TCE table's diagnostics"),
]
# All but the series.
INDEX_COLUMNS = [f.name for f in (*PLAN_FIELDS, *LABELS_SCHEMA, *_ADDED) if not pa.types.is_list(f.type)]
log = logging.getLogger("tessvet")


@dataclass(frozen=True, slots=True)
class Examples:
    """A stored table of views with labels. `index` is all of it but the series, which are read piece by piece."""

    uri: str
    index: pa.Table
    recipe: ViewRecipe

    @classmethod
    def open(cls, uri: str) -> Examples:
        with storage.open_read(uri) as stream:
            file = pq.ParquetFile(stream)
            return cls(uri, file.read(INDEX_COLUMNS), recipe_of(file.schema_arrow))

    def values(self, name: str, missing: object) -> np.ndarray:
        return np.asarray(pc.fill_null(self.index[name], missing))

    def batches(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        return _batches(self.uri, columns)

    def flux_views(self, rows: IntArray) -> list[tuple[FloatArray, FloatArray]]:
        """The global and the local flux of a few rows."""
        found, start = {}, 0
        for batch in self.batches(["global_flux", "local_flux"]):
            for row in rows[(rows >= start) & (rows < start + len(batch))].tolist():
                found[row] = (np.array(batch[0][row - start].as_py()), np.array(batch[1][row - start].as_py()))
            start += len(batch)
        return [found[row] for row in rows.tolist()]

    def network_inputs(self, settings: NetworkSettings) -> NetworkInputs:
        """Read a network's inputs for the rows that have views, in order."""
        inputs, start = NetworkInputs.empty(int(self.values("has_views", False).sum()), settings), 0
        for batch in self.batches([*settings.views, "scalars"]):
            piece = network_inputs(batch.filter(is_filled(batch, "scalars")), settings, self.recipe.scalars)
            for whole, part in zip(inputs, piece, strict=True):
                whole[start : start + len(part)] = part
            start += len(piece.scalars)
        return inputs


def read_label_sources(plan: Plan, known: Sequence[str], labels: Sequence[str]) -> LabelSources:
    truth: dict[int, list[Body]] = defaultdict(list)
    for file in plan.of_kind(FileKind.TRUTH):
        for tic_id, body in read_truth(read_input(file), file.name):
            truth[tic_id].append(body)
    return LabelSources(
        truth if plan.of_kind(FileKind.TRUTH) else None,
        [read_known(*read_table_file(uri)) for uri in known],
        [read_user_labels(*read_table_file(uri)) for uri in labels],
    )


def stored_views(plan: Plan, recipe: ViewRecipe) -> list[str]:
    """Find the inputs' stored views that supply this recipe. A folder with only other views is an error."""
    by_folder: dict[str, dict[str, ViewRecipe]] = defaultdict(dict)
    for file in plan.of_kind(FileKind.VIEWS):
        if schema := stored_views_schema(file.uri):
            by_folder[file.uri.removesuffix(file.name)][file.uri] = recipe_of(schema)
        elif file.name.startswith("views-"):
            raise InputError(file.uri, "is damaged, or is not a table of views")
    for folder, recipes in by_folder.items():
        if not any(other.supplies(recipe) for other in recipes.values()):
            for other in (other for other in recipes.values() if other.name == recipe.name):
                raise TessvetError(f"{folder} holds views without {', '.join(other.lacks(recipe))}; make them again")
            others = ", ".join(sorted({other.name for other in recipes.values()}))
            raise TessvetError(f"{folder} holds views of the kind {others}, and this model takes {recipe.name}")
    return [uri for recipes in by_folder.values() for uri, its_recipe in recipes.items() if its_recipe.supplies(recipe)]


def write_examples(
    plan: Plan, shards: Sequence[str], recipe: ViewRecipe, sources: LabelSources, out: str, *, near_misses: NearMisses
) -> Examples:
    """Store, once and labelled, every TCE of a plan's shards and stored views that a model could score.

    Unlabelled ones stay, for evaluation's lists.
    """
    uris = [*shards, *stored_views(plan, recipe)]
    own_candidates = pa.array(plan.tces["tce_id"].to_pylist() if plan.from_candidates else [], pa.string())
    schema = views_schema(recipe, plots=False, extra=[*LABELS_SCHEMA, *_ADDED])
    seen: set[tuple[object, ...]] = set()
    unreadable = []
    with storage.table_writer(out, schema) as writer:
        for views in (_in_recipe(batch, recipe) for uri in uris for batch in _batches(uri, None)):
            unreadable += views["reason"].filter(pc.equal(views["status"], Status.UNREADABLE)).to_pylist()
            keep = is_filled(views, "scalars") | is_filled(views, "table_features")
            keys = zip(*(views[name].to_pylist() for name in ("tce_id", "simulated", "host_tic_id")), strict=True)
            for row, key in enumerate(keys):
                keep[row] &= key not in seen
                seen.update([key] if keep[row] else [])
            if keep.any():
                writer.write_table(conform(_labelled(views.filter(keep), sources, near_misses, own_candidates), schema))
    if unreadable:
        log.warning("%d inputs could not be read, such as %s", len(unreadable), unreadable[0])
    examples = Examples.open(out)
    if sources.user and LabelSource.USER not in examples.index["label_source"].to_pylist():
        raise TessvetError(
            "no line of the labels file names a TCE in the inputs; give your own signals as --candidates"
        )
    if not np.isin(examples.values("label", ""), TRAINING_LABELS).any():
        raise TessvetError(
            f"none of the {len(examples.index):,} TCEs has a label; simulations need their truth tables among the "
            "inputs, and real data needs --known with a TOI list, or --labels"
        )
    return examples


def _in_recipe(views: pa.Table, recipe: ViewRecipe) -> pa.Table:
    """Put stored scalars and table features in a recipe's order."""
    stored = recipe_of(views.schema)
    views = reorder_inputs(views, "scalars", stored.scalars, recipe.scalars)
    return reorder_inputs(views, "table_features", stored.table_features, recipe.table_features)


def _labelled(views: pa.Table, sources: LabelSources, near_misses: NearMisses, own_candidates: pa.Array) -> pa.Table:
    labels = label_tces(views, sources)
    columns = {name: table[name] for table in (views, labels) for name in table.column_names}
    if near_misses != NearMisses.NOISE:
        instead = labels["near_miss_of"] if near_misses == NearMisses.COUNT else Label.UNCLEAR
        columns["label"] = pc.if_else(pc.is_valid(labels["near_miss_of"]), instead, labels["label"])
    # Few TCEs outside the lists are planets. A user's own candidates were picked for looking like planets.
    unvetted = pc.and_(pc.equal(labels["label_source"], LabelSource.KNOWN), pc.equal(labels["label"], Label.NOISE))
    unvetted = pc.fill_null(pc.and_(unvetted, pc.is_in(views["tce_id"], own_candidates)), False)
    columns["label"] = pc.if_else(unvetted, None, columns["label"])
    filled = {"has_views": is_filled(views, "scalars"), "has_table": is_filled(views, "table_features")}
    return pa.table(columns | filled | {"star": stars_of(views)})


def _batches(uri: str, columns: Sequence[str] | None) -> Iterator[pa.Table]:
    with storage.open_read(uri) as stream:
        file = pq.ParquetFile(stream)
        metadata = file.schema_arrow.metadata
        for batch in file.iter_batches(ROWS_PER_BATCH, columns=columns):
            yield pa.Table.from_batches([batch]).replace_schema_metadata(metadata)
