"""From what the members say to one score a TCE."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from tessvet.core.arrays import FloatArray
from tessvet.core.tables import columns_to_table
from tessvet.models import reasons
from tessvet.models.cnn.settings import CLASS_SETS
from tessvet.models.description import BOTH, LIGHT_CURVE, TABLE, Description
from tessvet.schema import SCORES

# Keeps a mean of probabilities from rounding to 0 or 1.
MAX_LOG_ODDS = 30.0
DEFAULT_THRESHOLDS = (0.5, 0.9)


@dataclass(frozen=True, slots=True)
class Outputs:
    """`logits[classes]` is (folds, rows, classes), with NaN where a member gave none. The trees' are under 0.

    `moves[evidence]` is (rows, topics), summed over the members.
    """

    logits: dict[int, FloatArray]
    moves: dict[str, FloatArray]

    @classmethod
    def empty(cls, description: Description, rows: int) -> "Outputs":
        logits: dict[int, FloatArray] = {
            classes: np.full((description.folds, rows, max(classes, 1)), np.nan)
            for classes in (0, *description.class_counts)
        }
        return cls(logits, {kind: np.zeros((rows, len(reasons.TOPICS)), np.float32) for kind in (TABLE, LIGHT_CURVE)})

    def piece(self, start: int) -> "Outputs":
        """The rows from `start` on, sharing memory with these."""
        return Outputs({k: v[:, start:] for k, v in self.logits.items()}, {k: v[start:] for k, v in self.moves.items()})

    def log_odds(self, classes: int) -> FloatArray:
        """(folds, rows): of a planet, before calibration."""
        logits = self.logits[classes]
        with np.errstate(invalid="ignore"):
            odds: FloatArray = logits[..., 0] - (np.logaddexp.reduce(logits[..., 1:], axis=-1) if classes else 0)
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


def over_members(values: FloatArray, how: str = "mean") -> FloatArray:
    """The mean, median or std along the first axis, of the members that gave a value; NaN if none did."""
    filled: FloatArray = np.ma.filled(getattr(np.ma, how)(np.ma.masked_invalid(values), axis=0), np.nan)
    return filled


def member_scores(outputs: Outputs, description: Description, classes: int) -> FloatArray:
    """(folds, rows): each member's calibrated score."""
    odds = outputs.log_odds(classes).copy()
    for member in description.members:
        if member.classes == classes:
            odds[member.fold] = member.slope * odds[member.fold] + member.offset
    return sigmoid(odds)


def evidence_scores(outputs: Outputs, description: Description) -> tuple[FloatArray, FloatArray]:
    """The score from the table and from the light curve; NaN without that evidence."""
    table, *networks = (
        over_members(member_scores(outputs, description, classes), description.average)
        for classes in (0, *description.class_counts)
    )
    return table, np.mean(networks, axis=0) if networks else np.full(len(table), np.nan)


def combined(table: FloatArray, curve: FloatArray, description: Description) -> FloatArray:
    table_weight, curve_weight, constant = description.combination
    both = sigmoid(table_weight * logit(table) + curve_weight * logit(curve) + constant)
    return np.where(np.isnan(both), np.fmax(table, curve), both)


def score_table(outputs: Outputs, description: Description, model_name: str) -> pa.Table:
    table, curve = evidence_scores(outputs, description)
    p_planet = combined(table, curve, description)
    has_table, has_curve, scored = ~np.isnan(table), ~np.isnan(curve), ~np.isnan(p_planet)
    kinds = has_table + 2 * has_curve
    evidences = (None, TABLE, LIGHT_CURVE, BOTH)
    pairs = [(np.nan, np.nan), *(description.thresholds.get(str(e), DEFAULT_THRESHOLDS) for e in evidences[1:])]
    thresholds = np.array(pairs)[kinds]

    columns: dict[str, Any] = {}
    classes = np.where(scored, np.array("not_planet", object), np.array(None))
    if (finest := max(description.class_counts, default=0)) > 2:
        names = CLASS_SETS[finest][1:]
        shares = over_members(softmax(outputs.logits[finest][..., 1:]))
        columns = {f"p_{name}": (1 - p_planet) * share for name, share in zip(names, shares.T, strict=True)}
        classes[has_curve] = np.array(names, object)[shares[has_curve].argmax(1)]
    classes[p_planet >= thresholds[:, 0]] = "planet"

    moves = np.zeros_like(outputs.moves[TABLE])
    counts = {
        classes: np.count_nonzero(~np.isnan(logits[..., 0]), axis=0) for classes, logits in outputs.logits.items()
    }
    voters = {TABLE: counts.pop(0), LIGHT_CURVE: sum(counts.values(), np.zeros(len(moves)))}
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
        "evidence": np.array(evidences, object)[kinds],
        "score_reasons": reasons.in_words(moves),
        "model": np.where(scored, np.array(model_name, object), np.array(None)),
    }
    return columns_to_table(columns, pa.schema(SCORES))


def _spread(outputs: Outputs, description: Description, table: FloatArray, curve: FloatArray) -> FloatArray:
    """Each fold's trees are paired with its networks. Where only one of a pair may speak, the ensemble stands in."""
    trees = member_scores(outputs, description, 0)
    networks = [member_scores(outputs, description, classes) for classes in description.class_counts]
    votes = []
    for network in networks or [np.full_like(trees, np.nan)]:
        pair = np.where(np.isnan(trees), table, trees), np.where(np.isnan(network), curve, network)
        votes.append(np.where(np.isnan(trees) & np.isnan(network), np.nan, combined(*pair, description)))
    return over_members(np.concatenate(votes), "std")
