"""The paper's tables and figures, for the networks on one set of labelled light curves."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import roc_curve

from tessvet.core.arrays import FloatArray, IntArray
from tessvet.core.vocabulary import Evidence, Label
from tessvet.evaluation import figures
from tessvet.evaluation.metrics import average_precision, estimate, share
from tessvet.evaluation.scored import Scored, Section, TableRow
from tessvet.models.cnn.settings import CLASS_SETS
from tessvet.models.description import Average
from tessvet.models.scores import over_members, softmax


def network_sections(rows: Scored, name: str, title: str, *, with_figures: bool = True) -> Iterator[Section]:
    """The networks' tables and figures (Osborn et al. 2020, section 4), from labelled rows with a light curve."""
    yield _class_table(rows, name, title)
    yield _at_threshold(rows, name, title)
    if not with_figures:
        return
    for classes in rows.description.class_counts:
        names, targets, predicted = CLASS_SETS[classes], rows.targets(classes), class_shares(rows, classes).argmax(1)
        counts = confusion(targets, predicted, classes)
        cells = [(truth, said) for truth, said in np.argwhere(counts).tolist()]
        typical = [_of_median_mes(rows, np.flatnonzero((targets == t) & (predicted == s))) for t, s in cells]
        views = {cell: local for cell, (_, local) in zip(cells, rows.flux_views(rows["row"][typical]), strict=True)}
        yield Section(
            f"{name}-confusion-{classes}",
            f"{title}: confusion of {classes} classes",
            "Each cell shows its TCE of median MES.",
            figure=figures.confusion_figure(names, counts, views),
        )
        yield Section(
            f"{name}-mes-{classes}",
            f"{title}: precision and recall against MES, {classes} classes",
            figure=figures.mes_figure(names, rows["mes"], targets, predicted),
        )


def roc_section(rows: Scored, name: str, title: str) -> Section:
    counts, is_planet = rows.description.class_counts, rows.is_planet
    planets = {
        f"{classes} classes, {how}": class_shares(rows, classes, how)[:, 0] for classes in counts for how in Average
    }
    if len(counts) > 1:
        planets["across models"] = np.mean([planets[f"{classes} classes, mean"] for classes in counts], axis=0)
    panels = {"Planets": {label: roc_curve(is_planet, score)[:2] for label, score in planets.items()}}
    for classes in (count for count in counts if count > 2):
        targets, shares = rows.targets(classes), class_shares(rows, classes)
        panels[f"{classes} classes, mean"] = {
            CLASS_SETS[classes][target]: roc_curve(targets == target, shares[:, target])[:2]
            for target in np.unique(targets).tolist()
        }
    precisions = {k: estimate(average_precision(is_planet, score), rows["star"]) for k, score in planets.items()}
    return Section(
        f"{name}-roc",
        f"{title}: ROC curves",
        "Mean and median differ only on stars that no member was trained on; the others get one member each.",
        [{"ensemble": label, "planet AP": found} for label, found in precisions.items()],
        figures.roc_figure(panels),
    )


def class_shares(rows: Scored, classes: int, how: Average = Average.MEAN) -> FloatArray:
    """The networks' share for each class, (rows, classes), as trained: with balanced classes and no calibration."""
    return over_members(softmax(rows.logits[classes]), how)


def confusion(targets: IntArray, predicted: IntArray, classes: int) -> IntArray:
    return np.bincount(targets * classes + predicted, minlength=classes**2).reshape(classes, classes)


def _class_table(rows: Scored, name: str, title: str) -> Section:
    table: list[TableRow] = []
    metrics, headlines, stars = {}, [], rows["star"]
    for classes in rows.description.class_counts:
        targets, shares = rows.targets(classes), class_shares(rows, classes, rows.description.average)
        predicted, truth = shares.argmax(1), np.eye(classes, dtype=bool)[targets]
        micro = estimate(average_precision(truth.ravel(), shares.ravel()), stars.repeat(classes))
        metrics[f"{classes}-class/micro_ap"] = micro.value
        for target in np.unique(targets).tolist():
            is_true, is_said, label = truth[:, target], predicted == target, CLASS_SETS[classes][target]
            found = {
                "precision": estimate(share(is_true[is_said]), stars[is_said]),
                "recall": estimate(share(is_said[is_true]), stars[is_true]),
                "AP": estimate(average_precision(is_true, shares[:, target]), stars),
            }
            table.append({"classes": classes, "class": label, "TCEs": int(is_true.sum()), **found, "micro AP": micro})
            metrics |= {f"{classes}-class/{label}_{key.lower()}": value.value for key, value in found.items()}
            if target == 0:
                headlines.append(f"{classes} classes {found['AP']}")
    return Section(
        name,
        title,
        f"{len(rows):,} TCEs on {len(np.unique(stars)):,} stars. The predicted class is the likeliest one.",
        table,
        metrics=metrics,
        headline=f"{title}: planet AP with {', '.join(headlines)}",
    )


def _at_threshold(rows: Scored, name: str, title: str) -> Section:
    threshold = rows.description.thresholds[Evidence.LIGHT_CURVE][0]
    called = rows["p_planet_light_curve"] >= threshold
    groups = {label: rows["label"] == label for label in np.unique(rows["label"])}
    groups["binary or background_binary"] = rows.has_label(Label.BINARY, Label.BACKGROUND_BINARY)
    fine = rows["fine_label"]
    groups |= {f"fine: {label}": fine == label for label in np.unique(fine[fine != rows["label"]])}
    shares = {label: estimate(share(called[own]), rows["star"][own]) for label, own in groups.items() if own.any()}
    return Section(
        f"{name}-called",
        f"{title}: called a planet",
        f"From the light curve alone, at the high-recall threshold of {threshold:.4f}.",
        [{"label": label, "TCEs": int(groups[label].sum()), "share": found} for label, found in shares.items()],
        metrics={label: found.value for label, found in shares.items() if not label.startswith("fine")},
    )


def _of_median_mes(rows: Scored, chosen: IntArray) -> int:
    return int(chosen[np.argsort(rows["mes"][chosen], kind="stable")[len(chosen) // 2]])
