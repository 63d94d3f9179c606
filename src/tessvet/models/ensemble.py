"""A whole model: its members, and which of them may score which star."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.vocabulary import Evidence
from tessvet.errors import TessvetError
from tessvet.models import reasons
from tessvet.models.description import DESCRIPTION_FILE, Description, Member
from tessvet.models.inputs import NetworkInputs, is_filled, network_inputs
from tessvet.models.scores import Outputs, score_table
from tessvet.models.table.model import Trees
from tessvet.views.table import pick_inputs, recipe_or

if TYPE_CHECKING:
    from tessvet.models.cnn.predict import TrainedNetwork

# Bounds the memory for inputs, whatever the size of the table.
ROWS_PER_PIECE = 8192


def stars_of(views: pa.Table) -> IntArray:
    """The star that a split goes by: for an injection, its host."""
    names = [name for name in ("host_tic_id", "tic_id") if is_filled(views, name).any()]
    columns = [views[name].cast(pa.int64()) for name in names]
    return np.asarray(pc.coalesce(*columns, pa.repeat(0, len(views))))


@dataclass
class Model:
    """An ensemble that scores tables of views.

    `read` gives the content of a file in the model's folder. Members are read when a row first needs them.
    """

    name: str
    description: Description
    read: Callable[[str], bytes]
    max_threads: int = 1
    _trees: dict[str, Trees] = field(default_factory=dict)
    _networks: dict[str, TrainedNetwork] = field(default_factory=dict)

    @classmethod
    def open(cls, name: str, read: Callable[[str], bytes], max_threads: int = 1) -> Model:
        data = read(DESCRIPTION_FILE)
        try:
            return cls(name, Description.from_bytes(data), read, max_threads)
        except TessvetError as error:
            raise TessvetError(f"the model {name} cannot be used: {error}") from None

    def score(self, views: pa.Table) -> pa.Table:
        """Score each row of views, giving the columns of `schema.SCORES`.

        Inputs are picked by name. A table with no recipe in its metadata must have been made by the model's own.
        """
        outputs = self.outputs(views, explain=True)
        return reasons.with_values(score_table(outputs, self.description, self.name), views)

    def outputs(self, views: pa.Table, *, explain: bool = False) -> Outputs:
        """Run the members on each row. A star that the model was trained on gets only those that held it out."""
        description, stars = self.description, stars_of(views)
        outputs = Outputs.empty(description, len(views))
        with_table = is_filled(views, "table_features") & description.has_trees
        with_curve = is_filled(views, "scalars") & bool(description.class_counts)
        for evidence, present in ((Evidence.TABLE, with_table), (Evidence.LIGHT_CURVE, with_curve)):
            members = [member for member in description.members if member.evidence == evidence]
            is_seen = np.isin(stars, description.stars.get(evidence, []))
            for start in range(0, len(views), ROWS_PER_PIECE):
                rows = start + np.flatnonzero(present[start : start + ROWS_PER_PIECE])
                if rows.size:
                    piece = views.slice(start, ROWS_PER_PIECE)
                    allowed = {m: ~is_seen[rows] | (stars[rows] % description.folds == m.fold) for m in members}
                    voters = {member: its_rows for member, its_rows in allowed.items() if its_rows.any()}
                    run = self._run_trees if evidence == Evidence.TABLE else self._run_networks
                    run(piece, rows - start, voters, outputs.piece(start), explain)
        return outputs

    def member_bytes(self, member: Member) -> bytes:
        data = self.read(member.file)
        if hashlib.sha256(data).hexdigest() != member.sha256:
            raise TessvetError(f"the model {self.name} cannot be used: {member.file} is damaged; copy the model again")
        return data

    def _run_trees(
        self, views: pa.Table, rows: IntArray, members: dict[Member, BoolArray], outputs: Outputs, explain: bool
    ) -> None:
        for member in (member for member in members if member.name not in self._trees):
            self._trees[member.name] = Trees.from_bytes(self.member_bytes(member))
        stored = recipe_or(views, self.description.recipe).table_features
        vectors = views["table_features"].take(rows)
        taken = {self._trees[member.name].feature_names for member in members}
        features = {names: pick_inputs(vectors, stored, names) for names in taken}

        def run(member: Member) -> tuple[FloatArray, FloatArray]:
            trees = self._trees[member.name]
            return trees.explain(features[trees.feature_names][members[member]])

        with threadpool_limits(1, "blas"), ThreadPoolExecutor(self.max_threads) as pool:
            said = list(pool.map(run, members))
        for (member, allowed), (logits, moves) in zip(members.items(), said, strict=True):
            outputs.tree_odds[member.fold, rows[allowed]] = logits
            if explain:
                by_group = reasons.group_matrix(self._trees[member.name].groups)
                outputs.moves[Evidence.TABLE][rows[allowed]] += member.slope * moves @ by_group

    def _run_networks(
        self, views: pa.Table, rows: IntArray, members: dict[Member, BoolArray], outputs: Outputs, explain: bool
    ) -> None:
        from tessvet.models.cnn.predict import TrainedNetwork  # tables need no ONNX Runtime

        settings, stored = self.description.network, recipe_or(views, self.description.recipe).scalars
        needed = [name for name in (*settings.views, "scalars") if name in views.column_names]
        inputs = network_inputs(views.select(needed).take(rows), settings, stored)
        # The paper's network would take three times as long, and its 18 scalars have no feature groups.
        explain = explain and settings.architecture == "compact"
        for member in (member for member in members if member.name not in self._networks):
            self._networks[member.name] = TrainedNetwork.from_bytes(self.member_bytes(member), settings)

        def run(member: Member) -> tuple[FloatArray, FloatArray]:
            chosen = inputs if members[member].all() else NetworkInputs(*(array[members[member]] for array in inputs))
            return self._networks[member.name].predict(chosen, explain=explain)

        with ThreadPoolExecutor(self.max_threads) as pool:
            said = list(pool.map(run, members))
        for (member, allowed), (logits, moves) in zip(members.items(), said, strict=True):
            outputs.logits[member.class_count][member.fold, rows[allowed]] = logits
            if explain:
                by_group: FloatArray = moves @ reasons.group_matrix(reasons.network_groups(settings))
                outputs.moves[Evidence.LIGHT_CURVE][rows[allowed]] += member.slope * by_group
