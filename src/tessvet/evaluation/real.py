"""What a model makes of real TCEs: the table's scores, recall, and the lists that a vetter would follow up."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from tessvet.core.arrays import BoolArray
from tessvet.core.vocabulary import PLANET_LABELS, Evidence, Label
from tessvet.evaluation import figures
from tessvet.evaluation.metrics import (
    Estimate,
    average_precision,
    calibration_error,
    estimate,
    is_in_top_tenth,
    roc_auc,
    share,
)
from tessvet.evaluation.scored import Scored, Section

NEGATIVE_LABELS = (Label.FALSE_POSITIVE, Label.BINARY, Label.BACKGROUND_BINARY, Label.NOISE)
RECALL_BINS = {
    "mes": (0, 10, 20, 50, np.inf),
    "planet_radius_rearth": (0, 2, 4, 10, np.inf),
    "period_days": (0, 1, 5, 10, np.inf),
    "tess_mag": (0, 9, 11, 13, np.inf),
}
MAX_LISTED, GALLERY_SIZE = 50, 12
_LISTED = (
    *("tce_id", "known_id", "label", "p_planet", "predicted_class", "evidence"),
    *("period_days", "depth_ppm", "mes", "planet_radius_rearth"),
)


def real_sections(rows: Scored) -> Iterator[Section]:
    """The tables for real TCEs (Osborn et al. 2020, section 5), from rows that all have a score."""
    with_table = rows.where(~np.isnan(rows["p_planet_table"]))
    if with_table.labelled.has_both_sides:
        yield _table_scores(with_table)
    if (with_both := rows.where(rows["evidence"] == Evidence.BOTH).labelled).has_both_sides:
        yield _combination(with_both)
    if rows.is_planet.any() or (rows["known_kind"] == "toi").any():
        yield _recall(rows)
    called = rows["predicted_class"] == Label.PLANET
    looks_binary = np.isin(rows["predicted_class"], ["binary", "background_binary"]) & (rows["known_kind"] == "toi")
    # Without a list or a label, nothing says that a TCE is new.
    unlisted = called & (rows["known_id"] == "") & rows.has_label(Label.NOISE)
    for name, title, chosen, order in (
        ("tois-like-binaries", "TOIs that look like binaries", looks_binary, rows["p_planet"]),
        ("new-planets", "Likely planets that are in no list", unlisted, -rows["p_planet"]),
    ):
        if chosen.any():
            first = np.flatnonzero(chosen)[np.argsort(order[chosen], kind="stable")[:MAX_LISTED]]
            listed = [{column: rows[column][row] for column in _LISTED} for row in first]
            yield Section(name, title, f"The first {len(first)} of {chosen.sum():,}.", listed)


def gallery(rows: Scored) -> Section:
    """Plot the best candidates among rows that all have views. Unlisted TCEs come first, since those are the finds."""
    order = np.lexsort((-rows["p_planet"], rows["label"] != Label.NOISE, rows["predicted_class"] != Label.PLANET))
    best = rows.where(order[:GALLERY_SIZE])
    lines = zip(*(best[name] for name in ("tce_id", "period_days", "p_planet", "label")), strict=True)
    titles = [f"{name}, {period:.2f} d, score {p:.2f}, {label or 'no label'}" for name, period, p, label in lines]
    return Section("gallery", "Best candidates", figure=figures.gallery_figure(titles, best.flux_views(best["row"])))


def _table_scores(rows: Scored) -> Section:
    def of(measure: Any, positive: str, *negatives: str) -> Estimate:
        chosen = rows.where(rows.has_label(positive, *negatives))
        return estimate(measure(chosen.has_label(positive), chosen["p_planet_table"]), chosen["star"])

    unconfirmed = rows.where(~rows.has_label(Label.PLANET))
    runs = 10_000 * unconfirmed["first_sector"] + unconfirmed["last_sector"]
    on_top, is_candidate = is_in_top_tenth(unconfirmed["p_planet_table"], runs), unconfirmed.has_label(Label.CANDIDATE)
    labelled = rows.labelled
    found = {
        "planet_ap": of(average_precision, Label.PLANET, *NEGATIVE_LABELS),
        "false_positive_auc": of(roc_auc, Label.PLANET, Label.FALSE_POSITIVE),
        "candidate_ap": of(average_precision, Label.CANDIDATE, *NEGATIVE_LABELS),
        "candidates_in_top_tenth": estimate(share(on_top[is_candidate]), unconfirmed["star"][is_candidate]),
    }
    for name, threshold in zip(
        ("high_recall", "high_precision"), rows.description.thresholds[Evidence.TABLE], strict=True
    ):
        called, is_planet, stars = labelled["p_planet_table"] >= threshold, labelled.is_planet, labelled["star"]
        found[f"recall_at_{name}"] = estimate(share(called[is_planet]), stars[is_planet])
        found[f"precision_at_{name}"] = estimate(share(is_planet[called]), stars[called])
    error = calibration_error(labelled.is_planet, labelled["p_planet_table"])
    return Section(
        "tables",
        "Real TCEs, from the table alone",
        f"{len(labelled):,} labelled TCEs. The top tenth is of a search run, with confirmed planets set aside.",
        [{"measure": name, "value": value} for name, value in (found | {"calibration_error": error}).items()],
        metrics={name: value.value for name, value in found.items()} | {"calibration_error": error},
        headline="Real tables: planet AP {planet_ap.value:.3f}, false-positive AUC {false_positive_auc.value:.3f}, "
        "candidate AP {candidate_ap.value:.3f}".format_map(found),
    )


def _combination(rows: Scored) -> Section:
    columns = {"table": "p_planet_table", "light_curve": "p_planet_light_curve", "both": "p_planet"}
    found = {
        (evidence, name): estimate(measure(rows.is_planet, rows[column]), rows["star"])
        for evidence, column in columns.items()
        for name, measure in (("ap", average_precision), ("auc", roc_auc))
    }
    return Section(
        "both",
        "Real TCEs with a table row and a light curve",
        f"{rows.is_planet.sum():,} planets and candidates against {(~rows.is_planet).sum():,} others.",
        [{"evidence": kind, "AP": found[kind, "ap"], "ROC AUC": found[kind, "auc"]} for kind in columns],
        metrics={f"{evidence}_{name}": value.value for (evidence, name), value in found.items()},
    )


def _recall(rows: Scored) -> Section:
    is_planet, called = rows.has_label(*PLANET_LABELS), rows["predicted_class"] == Label.PLANET
    groups: dict[str, BoolArray] = {
        "planets": rows.has_label(Label.PLANET),
        "candidates": rows.has_label(Label.CANDIDATE),
        "TOIs": rows["known_kind"] == "toi",
    }
    overall = list(groups)
    for column, edges in RECALL_BINS.items():
        for low, high in pairwise(edges):
            groups[f"{column} {low:g} to {high:g}"] = is_planet & (rows[column] >= low) & (rows[column] < high)
    found = {name: estimate(share(called[own]), rows["star"][own]) for name, own in groups.items() if own.any()}
    overall = [name for name in overall if name in found]
    return Section(
        "recall",
        "Recall on real TCEs",
        "Called a planet on all the evidence at hand. TOIs include the refuted; the bins hold planets and candidates.",
        [{"group": name, "TCEs": int(groups[name].sum()), "recall": value} for name, value in found.items()],
        metrics={name.lower(): found[name].value for name in overall},
        headline="Real recall: " + ", ".join(f"{found[n].value:.1%} of {groups[n].sum():,} {n}" for n in overall),
    )
