"""From what the members say to one score a TCE."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from tessvet.core.arrays import FloatArray
from tessvet.core.tables import columns_to_table
from tessvet.core.vocabulary import Evidence, Label
from tessvet.models import reasons
from tessvet.models.cnn.settings import CLASS_SETS
from tessvet.models.description import Average, Description
from tessvet.schema import SCORES

# Keeps a mean of probabilities from rounding to 0 or 1.
MAX_LOG_ODDS = 30.0
DEFAULT_THRESHOLDS = (0.5, 0.9)


@dataclass(frozen=True, slots=True)
class Outputs:
    """The members' uncalibrated outputs for some rows, with NaN where a member gave none.

    `tree_odds` is (folds, rows). The networks' `logits[classes]` is (folds, rows, classes). `moves[evidence]` is
    (rows, feature groups), summed over the members.
    """

    tree_odds: FloatArray
    logits: dict[int, FloatArray]
    moves: dict[Evidence, FloatArray]

    @classmethod
    def empty(cls, description: Description, rows: int) -> Outputs:
        shape, groups = (description.folds, rows), len(reasons.FEATURE_GROUPS)
        return cls(
            np.full(shape, np.nan),
            {classes: np.full((*shape, classes), np.nan) for classes in description.class_counts},
            {evidence: np.zeros((rows, groups), np.float32) for evidence in (Evidence.TABLE, Evidence.LIGHT_CURVE)},
        )

    def piece(self, start: int) -> Outputs:
        """The rows from `start` on, sharing memory with these."""
        logits = {classes: values[:, start:] for classes, values in self.logits.items()}
        return Outputs(self.tree_odds[:, start:], logits, {k: v[start:] for k, v in self.moves.items()})

    def network_odds(self, classes: int) -> FloatArray:
        """The log odds of a planet from the networks with this many classes: (folds, rows)."""
        logits = self.logits[classes]
        with np.errstate(invalid="ignore"):
            odds: FloatArray = logits[..., 0] - np.logaddexp.reduce(logits[..., 1:], axis=-1)
        return odds


def sigmoid(log_odds: FloatArray) -> FloatArray:
    probability: FloatArray = 1 / (1 + np.exp(-np.clip(log_odds, -MAX_LOG_ODDS, MAX_LOG_ODDS)))
    return probability


def logit(probability: FloatArray | float) -> FloatArray:
    log_odds: FloatArray = np.log(probability) - np.log1p(-np.asarray(probability))
    return log_odds


def softmax(logits: FloatArray) -> FloatArray:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    shares: FloatArray = powers / powers.sum(-1, keepdims=True)
    return shares


def over_members(values: FloatArray, how: Average | Literal["std"] = Average.MEAN) -> FloatArray:
    """The mean, median or std along the first axis, of the members that gave a value; NaN if none did."""
    filled: FloatArray = np.ma.filled(getattr(np.ma, how)(np.ma.masked_invalid(values), axis=0), np.nan)
    return filled


def member_scores(outputs: Outputs, description: Description) -> tuple[FloatArray, list[FloatArray]]:
    """Each member's calibrated score, as (folds, rows): that of the trees, and one for each class count."""
    trees = outputs.tree_odds.copy()
    networks = {classes: outputs.network_odds(classes) for classes in description.class_counts}
    for member in description.members:
        odds = networks[member.class_count] if member.is_network else trees
        odds[member.fold] = member.slope * odds[member.fold] + member.offset
    return sigmoid(trees), [sigmoid(odds) for odds in networks.values()]


def evidence_scores(outputs: Outputs, description: Description) -> tuple[FloatArray, FloatArray]:
    """The score from the table and from the light curve; NaN without that evidence."""
    trees, by_classes = member_scores(outputs, description)
    table, *networks = (over_members(scores, description.average) for scores in (trees, *by_classes))
    return table, np.mean(networks, axis=0) if networks else np.full(len(table), np.nan)


def combined(table: FloatArray, curve: FloatArray, description: Description) -> FloatArray:
    """Join the scores from table and light curve in log odds. Where there is only one, it stands."""
    table_weight, curve_weight, constant = description.combination
    both = sigmoid(table_weight * logit(table) + curve_weight * logit(curve) + constant)
    return np.where(np.isnan(both), np.fmax(table, curve), both)


def score_table(outputs: Outputs, description: Description, model_name: str) -> pa.Table:
    """Turn the members' outputs into the columns of `schema.SCORES`."""
    table, curve = evidence_scores(outputs, description)
    p_planet = combined(table, curve, description)
    has_table, has_curve, scored = ~np.isnan(table), ~np.isnan(curve), ~np.isnan(p_planet)
    kinds = has_table + 2 * has_curve
    evidences = (Evidence.TABLE, Evidence.LIGHT_CURVE, Evidence.BOTH)
    pairs = [(np.nan, np.nan), *(description.thresholds.get(e, DEFAULT_THRESHOLDS) for e in evidences)]
    thresholds = np.array(pairs)[kinds]

    columns: dict[str, np.ndarray | list[str | None]] = {}
    classes = np.where(scored, np.array("not_planet", object), np.array(None))
    if (finest := max(description.class_counts, default=0)) > 2:
        names = CLASS_SETS[finest][1:]
        shares = over_members(softmax(outputs.logits[finest][..., 1:]))
        columns = {f"p_{name}": (1 - p_planet) * share for name, share in zip(names, shares.T, strict=True)}
        classes[has_curve] = np.array(names, object)[shares[has_curve].argmax(1)]
    classes[p_planet >= thresholds[:, 0]] = Label.PLANET

    moves = np.zeros_like(outputs.moves[Evidence.TABLE])
    counts = (np.count_nonzero(~np.isnan(logits[..., 0]), axis=0) for logits in outputs.logits.values())
    voters = {
        Evidence.TABLE: np.count_nonzero(~np.isnan(outputs.tree_odds), axis=0),
        Evidence.LIGHT_CURVE: sum(counts, np.zeros(len(moves))),
    }
    for (evidence, count), weight in zip(voters.items(), description.combination, strict=False):
        moves += outputs.moves[evidence] * (np.where(has_table & has_curve, weight, 1) / np.maximum(count, 1))[:, None]

    columns |= {
        "p_planet": p_planet,
        "p_planet_spread": np.where(
            np.maximum(*voters.values()) > 1, _spread(outputs, description, table, curve), np.nan
        ),
        "p_planet_table": table,
        "p_planet_light_curve": curve,
        "predicted_class": classes,
        "threshold": thresholds[:, 0],
        "threshold_high_precision": thresholds[:, 1],
        "evidence": np.array([None, *evidences], object)[kinds],
        "score_reasons": reasons.in_words(moves),
        "model": np.where(scored, np.array(model_name, object), np.array(None)),
    }
    return columns_to_table(columns, pa.schema(SCORES))


def _spread(outputs: Outputs, description: Description, table: FloatArray, curve: FloatArray) -> FloatArray:
    """The standard deviation of the score over the members.

    Each fold's trees are paired with its networks. Where only one of a pair gave a score, the ensemble's stands in.
    """
    trees, networks = member_scores(outputs, description)
    votes = []
    for network in networks or [np.full_like(trees, np.nan)]:
        pair = np.where(np.isnan(trees), table, trees), np.where(np.isnan(network), curve, network)
        votes.append(np.where(np.isnan(trees) & np.isnan(network), np.nan, combined(*pair, description)))
    return over_members(np.concatenate(votes), "std")
