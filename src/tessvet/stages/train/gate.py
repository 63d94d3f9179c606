"""The champion gate: whether a challenger is better than the champion, and no worse on any kind of evidence."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tessvet.core.arrays import BoolArray, FloatArray, IntArray
from tessvet.core.vocabulary import PLANET_LABELS, TRAINING_LABELS, Evidence
from tessvet.evaluation.metrics import Measure, average_precision, estimate
from tessvet.models.description import Description
from tessvet.models.ensemble import Model, stars_of
from tessvet.models.scores import DEFAULT_THRESHOLDS, combined, evidence_scores
from tessvet.stages.classify.make_views import view_batches
from tessvet.stages.classify.plan import read_plan
from tessvet.stages.train.injections import reserved_injections
from tessvet.stages.train.request import TrainingRun
from tessvet.views.recipe import ViewRecipe

MIN_REAL_STARS_PER_CLASS = 30
INJECTED_STARS = 600
# A smaller gain in average precision is a tie. A smaller loss is rounding.
MIN_GAIN, ROUNDING = 0.001, 1e-6
# Simulated stars flatter a model that saw little else, so they cannot vouch for one with less real data than this.
MIN_SHARE_OF_REAL_STARS = 0.5
_KINDS = {Evidence.TABLE: "tables", Evidence.LIGHT_CURVE: "light curves", Evidence.BOTH: "both together"}


@dataclass(frozen=True, slots=True)
class Decision:
    """Whether the challenger wins, the reason in words, and the figures behind it."""

    wins: bool
    reason: str
    metrics: dict[str, float] = field(default_factory=dict)


class _Outcome(Enum):
    BETTER = auto()
    TIED = auto()
    # Worse, or not shown to be as good.
    FAILED = auto()


@dataclass(frozen=True, slots=True)
class _Finding:
    outcome: _Outcome
    words: str
    metrics: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _Labelled:
    """Labelled TCEs, and a way to get their views by any recipe."""

    origin: str
    index: pa.Table
    views: Callable[[ViewRecipe], Iterable[pa.Table]]


@dataclass(frozen=True, slots=True)
class _Scored:
    """The TCEs that both models scored from one kind of evidence."""

    origin: str
    is_planet: BoolArray
    stars: IntArray
    challenger: FloatArray
    champion: FloatArray

    @property
    def star_counts(self) -> tuple[int, int]:
        """The number of stars with a planet, and with another signal."""
        return len(np.unique(self.stars[self.is_planet])), len(np.unique(self.stars[~self.is_planet]))


def contest(challenger: Model, champion: Model, labelled_by: TrainingRun | None) -> Decision:
    """Compare two models on each kind of evidence that the champion scores.

    The test is a training run's real labelled TCEs, or for a kind with too few of them, the reserved injections.
    """
    ours, theirs = challenger.description, champion.description
    kinds = [evidence for evidence in (Evidence.TABLE, Evidence.LIGHT_CURVE) if theirs.members_for(evidence)]
    for evidence in (evidence for evidence in kinds if not ours.members_for(evidence)):
        return Decision(False, f"it cannot score {_KINDS[evidence]} alone, and {champion.name} can")
    models = _with_the_same_stars_held_out(challenger, champion)
    real = _score(_real_tces(labelled_by), *models) if labelled_by else {}
    real = {evidence: tces for evidence, tces in real.items() if min(tces.star_counts) >= MIN_REAL_STARS_PER_CLASS}
    injected = cache(lambda: _score(_injected_tces(ours.recipe), *models))
    findings = {}
    for evidence in [*kinds, *([Evidence.BOTH] if Evidence.BOTH in real else [])]:
        if _is_the_same(evidence, ours, theirs):
            findings[evidence] = _Finding(_Outcome.TIED, "the two are the same")
        elif evidence in real:
            findings[evidence] = _compare(evidence, real[evidence], ours, theirs)
        else:
            findings[evidence] = _compare_on_injections(evidence, injected()[evidence], ours, theirs)
    return _decision(findings, champion.name)


def _decision(findings: dict[Evidence, _Finding], champion: str) -> Decision:
    failed, better = (
        " and ".join(_KINDS[evidence] for evidence, finding in findings.items() if finding.outcome == outcome)
        for outcome in (_Outcome.FAILED, _Outcome.BETTER)
    )
    if failed:
        verdict = f"it does not match {champion} on {failed}"
    elif better:
        verdict = f"it beats {champion} on {better}, and is worse on nothing"
    else:
        verdict = f"it only ties with {champion}"
    details = [f"{_KINDS[evidence].capitalize()}: {finding.words}" for evidence, finding in findings.items()]
    metrics = {name: value for finding in findings.values() for name, value in finding.metrics.items()}
    return Decision(bool(better) and not failed, ". ".join([verdict, *details]), metrics)


def _is_the_same(evidence: Evidence, ours: Description, theirs: Description) -> bool:
    def parts(model: Description) -> tuple[object, ...]:
        combination = model.combination if evidence == Evidence.BOTH else None
        return model.members_for(evidence), model.thresholds.get(evidence), model.average, combination

    return parts(ours) == parts(theirs)


def _compare(evidence: Evidence, tces: _Scored, ours: Description, theirs: Description) -> _Finding:
    """Compare the rankings, then the verdicts, since a good ranking with a wrong threshold still finds no planets."""
    everything = np.ones(len(tces.stars))
    our_ap, their_ap = (average_precision(tces.is_planet, s)(everything) for s in (tces.challenger, tces.champion))
    planets, others = tces.star_counts
    words = (
        f"average precision {our_ap:.4f} against {their_ap:.4f}, "
        f"on {planets:,} {tces.origin} stars with planets and {others:,} with other signals"
    )
    name = f"gate/{tces.origin}/{evidence}"
    metrics = {f"{name}/ap": our_ap, f"{name}/champion_ap": their_ap, f"{name}/tces": len(everything)}
    if our_ap < their_ap - ROUNDING:
        return _Finding(_Outcome.FAILED, words, metrics)
    our_calls, their_calls = (
        _balanced_accuracy(tces.is_planet, scores >= model.thresholds.get(evidence, DEFAULT_THRESHOLDS)[0])
        for scores, model in ((tces.challenger, ours), (tces.champion, theirs))
    )
    if estimate(lambda counts: our_calls(counts) - their_calls(counts), tces.stars).high < 0:
        accuracies = f"{our_calls(everything):.3f} against {their_calls(everything):.3f}"
        return _Finding(_Outcome.FAILED, f"{words}, but its verdicts' balanced accuracy is {accuracies}", metrics)
    return _Finding(_Outcome.BETTER if our_ap > their_ap + MIN_GAIN else _Outcome.TIED, words, metrics)


def _compare_on_injections(evidence: Evidence, tces: _Scored, ours: Description, theirs: Description) -> _Finding:
    finding = _compare(evidence, tces, ours, theirs)
    our_stars, their_stars = (
        min(len(model.stars.get(evidence, ())), model.provenance.real_examples(evidence)) for model in (ours, theirs)
    )
    if finding.outcome == _Outcome.FAILED or our_stars >= MIN_SHARE_OF_REAL_STARS * their_stars:
        return finding
    words = (
        f"{finding.words}, but it learnt from {our_stars:,} real stars against {their_stars:,}, so the test takes "
        f"{MIN_REAL_STARS_PER_CLASS} labelled real stars of each side"
    )
    return _Finding(_Outcome.FAILED, words, finding.metrics)


def _balanced_accuracy(is_planet: BoolArray, called: BoolArray) -> Measure:
    sides = (is_planet, ~is_planet)
    return lambda counts: float(np.mean([counts @ (side & (called == is_planet)) / (counts @ side) for side in sides]))


def _with_the_same_stars_held_out(*models: Model) -> list[Model]:
    """The models, with each scoring a star that either was trained on by the one fold that holds it out.

    Otherwise a single member would be set against a whole ensemble.
    """
    stars = {
        evidence: sorted({star for model in models for star in model.description.stars.get(evidence, ())})
        for evidence in (Evidence.TABLE, Evidence.LIGHT_CURVE)
    }
    return [replace(model, description=replace(model.description, stars=stars)) for model in models]


def _real_tces(run: TrainingRun) -> _Labelled:
    examples = run.examples()
    index = examples.index.filter(
        np.isin(examples.values("label", ""), TRAINING_LABELS) & ~examples.values("simulated", False)
    )

    def views(recipe: ViewRecipe) -> Iterator[pa.Table]:
        if _holds_every_input(examples.recipe, recipe):
            batches = examples.batches()
        else:
            plan, stars = read_plan(run.work), set(index["tic_id"].to_pylist())
            files = [file for file in plan.files if file.tic_id in stars]
            batches = view_batches(replace(plan, files=files), recipe, plots=False)
        for batch in batches:
            yield batch.filter(pc.invert(pc.fill_null(batch["simulated"], False)))

    return _Labelled("real", index, views if len(index) else lambda _: ())


def _holds_every_input(stored: ViewRecipe, wanted: ViewRecipe) -> bool:
    """Stricter than `supplies`, which lets some scalars be missing. That would handicap one of the models."""
    names = {*stored.scalars, *stored.table_features}
    return stored.supplies(wanted) and names.issuperset([*wanted.scalars, *wanted.table_features])


def _injected_tces(recipe: ViewRecipe) -> _Labelled:
    views = reserved_injections(recipe, INJECTED_STARS)
    index = views.filter(pc.is_in(views["label"], pa.array(TRAINING_LABELS, pa.string())))
    return _Labelled("simulated", index, lambda wanted: [reserved_injections(wanted, INJECTED_STARS)])


def _score(tces: _Labelled, challenger: Model, champion: Model) -> dict[Evidence, _Scored]:
    is_planet, stars = np.isin(tces.index["label"].to_pylist(), PLANET_LABELS), stars_of(tces.index)
    scored = {}
    for evidence, ours, theirs in zip(_KINDS, _scores(challenger, tces), _scores(champion, tces), strict=True):
        both = ~np.isnan(ours + theirs)
        scored[evidence] = _Scored(tces.origin, is_planet[both], stars[both], ours[both], theirs[both])
    return scored


def _scores(model: Model, tces: _Labelled) -> FloatArray:
    """A model's scores from each of `_KINDS`, as (kinds, TCEs), with NaN where a TCE lacks that evidence."""
    place = {tce_id: row for row, tce_id in enumerate(tces.index["tce_id"].to_pylist())}
    scores = np.full((len(_KINDS), len(tces.index)), np.nan)
    for batch in tces.views(model.description.recipe):
        views = batch.filter(pc.is_in(batch["tce_id"], tces.index["tce_id"].combine_chunks()))
        table, curve = evidence_scores(model.outputs(views), model.description)
        both = np.where(np.isnan(table + curve), np.nan, combined(table, curve, model.description))
        scores[:, [place[tce_id] for tce_id in views["tce_id"].to_pylist()]] = table, curve, both
    return scores
