"""The fields of the three pipelines. Their signatures, drop-downs, documented tables and checks all come from here."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from tessvet.archive import settings as archive_defaults
from tessvet.archive.settings import MAX_CONNECTIONS
from tessvet.models.description import Average, NearMisses
from tessvet.simulation.trial import MAX_SEED, MAX_STARS
from tessvet.stages.pipeline.fields import (
    CHAMPION,
    DEFAULT_STORE,
    Archive,
    Candidates,
    Form,
    KnownLists,
    ModelReference,
    Numbers,
    Place,
    Places,
    ScoringModel,
    ShardCount,
    Store,
    Url,
)
from tessvet.training.presets import PRESETS
from tessvet.training.settings import DEFAULTS, MAX_FOLDS, MODEL_NAME, TrainingSettings
from tessvet.transit_search.settings import DEFAULT_MIN_PERIOD_DAYS, LOWEST_THRESHOLD, SHORTEST_PERIOD_DAYS

SHARD_COUNT = 4
MAX_GPUS = 16
# KFP's form shows no help, so these fields say more than the command's options for the same thing.
FIELD_OF_OPTION = {
    "since": "first_sector",
    "timeout": "download_timeout_seconds",
    "attempts": "download_attempts",
    "known": "known_lists",
    "hosts": "injection_hosts",
    "average": "fold_average",
}


class UpdateForm(Form):
    """The fields of tessvet-update."""

    first_sector: int = Field(
        0, ge=0, description="the first sector to do, at about 7 GB each, or 0 for the store's starting sector"
    )
    multi_sector: bool = Field(False, description="true to add the multi-sector runs, which can take hundreds of GB")
    rescore: bool = Field(False, description="true to score finished sectors again, from first_sector on")
    model: ScoringModel = CHAMPION
    keep_raw_sectors: int = Field(
        -1, ge=-1, description="how many of the newest sectors keep their downloads, or -1 for all"
    )
    store: Store = DEFAULT_STORE
    shard_count: ShardCount = SHARD_COUNT
    connections: int = Field(
        archive_defaults.DEFAULT_CONNECTIONS,
        ge=1,
        le=MAX_CONNECTIONS,
        description=f"how many downloads run at a time over all pods, from 1 to {MAX_CONNECTIONS}",
    )
    download_timeout_seconds: float = Field(
        archive_defaults.DEFAULT_TIMEOUT_SECONDS, gt=0, description="how long a connection may be silent, above 0"
    )
    download_attempts: int = Field(
        archive_defaults.DEFAULT_ATTEMPTS, ge=1, description="how often a download is tried, at least 1"
    )
    archive: Archive = ""
    bucket_endpoint: Url = Field(
        "", description="the URL of an S3 server with a copy of MAST's public bucket, or nothing"
    )


class SectorForm(Form):
    """The fields of tessvet-sector."""

    paths: Places = Field(
        min_length=1, description="one or more folders or files, as in s3://tessvet/my-sector, s3://tessvet/more"
    )
    known_lists: KnownLists = Field([])
    candidates: Candidates = ""
    search: bool = Field(False, description="true to search the light curves for transits, in place of reading TCEs")
    min_period_days: float = Field(
        DEFAULT_MIN_PERIOD_DAYS,
        ge=SHORTEST_PERIOD_DAYS,
        description=f"the shortest period to search for, from {SHORTEST_PERIOD_DAYS} up",
    )
    max_period_days: float = Field(0.0, ge=0, description="the longest period to search for, or 0 for any")
    search_threshold: Annotated[float, Field(ge=LOWEST_THRESHOLD)] | Annotated[float, Field(ge=0, le=0)] = Field(
        0.0,
        description=f"the least significance of a signal, from {LOWEST_THRESHOLD:g} up, or 0 for the default",
    )
    model: ScoringModel = CHAMPION
    out: Place = Field(
        "", description="the catalogue's folder, or nothing for a new one below classified/ in the store"
    )
    store: Store = DEFAULT_STORE
    shard_count: ShardCount = SHARD_COUNT

    def contradictions(self) -> Iterator[tuple[str, str]]:
        if self.search and self.candidates:
            yield "candidates", "search is true, and a search finds its own signals"
        if 0 < self.max_period_days <= self.min_period_days:
            yield "max_period_days", f"min_period_days is {self.min_period_days:g}"
        for name in ("min_period_days", "max_period_days", "search_threshold"):
            if not self.search and getattr(self, name) != SectorForm.model_fields[name].default:
                yield "search", f"{name} is set, which only a search uses"


class TrainingForm(Form):
    """The fields of tessvet-training."""

    data: Places = Field(
        [], description="folders of files with truth tables, of stored views or of real files, or nothing"
    )
    sectors: Annotated[list[Annotated[int, Field(ge=1, le=9999)]], Numbers] = Field(
        [], description="real sectors to download, at about 7 GB each, as in 14, 15, 20-22, or nothing"
    )
    known_lists: KnownLists = Field([])
    labels: Places = Field(
        [], description="the paths of your own labels or verdicts, which overrule the lists, or nothing"
    )
    candidates: Candidates = ""
    model: ModelReference = Field(
        "", description=f"a model to fine-tune, such as {CHAMPION}, or nothing to start afresh"
    )
    simulated_stars: int = Field(
        0,
        ge=0,
        le=MAX_STARS,
        description=f"how many stars to simulate, up to {MAX_STARS:,}; with no other data 0 means 10,000",
    )
    injected_stars: int = Field(
        0,
        ge=0,
        le=MAX_STARS,
        description=f"how many stars to make by injection into injection_hosts, up to {MAX_STARS:,}",
    )
    injection_hosts: Places = Field(
        [], description="folders of real light curves to inject into, with their TCE tables, or nothing"
    )
    # The injections take the next seed.
    simulation_seed: int = Field(
        0, ge=0, lt=MAX_SEED, description=f"a seed for the simulated and injected stars, from 0 to {MAX_SEED - 1}"
    )
    preset: Literal[*PRESETS] = Field(DEFAULTS.preset, description=f"one of {', '.join(PRESETS)}")  # type: ignore[valid-type]
    classes: Annotated[list[Literal[2, 3, 4]], Numbers] = Field(
        [], description="the class counts to train a model for, out of 2, 3 and 4, or nothing for the preset's"
    )
    folds: Annotated[int, Field(ge=2, le=MAX_FOLDS)] | Literal[0] = Field(
        0, description=f"how many members each model has, from 2 to {MAX_FOLDS}, or 0 for the preset's"
    )
    epochs: int = Field(0, ge=0, description="the most passes over the data, or 0 for the preset's")
    seed: int = Field(DEFAULTS.seed, ge=0, description="a seed for the training, from 0 up")
    candidate_weight: float = Field(
        DEFAULTS.candidate_weight,
        ge=0,
        le=1,
        description="the weight of an undecided candidate as a planet, from 0 to 1",
    )
    near_misses: Literal[*map(str, NearMisses)] = Field(  # type: ignore[valid-type]
        DEFAULTS.near_misses.value,
        description="what a TCE that only just misses a true signal is: noise, count (as that signal) or leave_out",
    )
    fold_average: Literal[*map(str, Average)] = Field(  # type: ignore[valid-type]
        DEFAULTS.average.value, description="how the folds' scores are joined: mean or median"
    )
    global_blocks: int = Field(
        DEFAULTS.global_blocks, ge=1, le=7, description="how many blocks the paper's global tower has, from 1 to 7"
    )
    gpus: int = Field(
        0, ge=0, le=MAX_GPUS, description=f"the GPUs of each training pod, up to {MAX_GPUS}, or 0 for CPUs"
    )
    folds_per_pod: int = Field(1, ge=1, description="how many folds share one pod and its GPUs, at least 1")
    shard_count: ShardCount = SHARD_COUNT
    model_name: str = Field(
        MODEL_NAME, pattern=r"^[\w.-]+$", description="the name to register under, of letters, digits, dots and dashes"
    )
    store: Store = DEFAULT_STORE
    archive: Archive = ""

    def contradictions(self) -> Iterator[tuple[str, str]]:
        if self.injected_stars and not self.injection_hosts:
            yield "injection_hosts", f"injected_stars is {self.injected_stars:,}, and they need hosts"
        if self.injection_hosts and not self.injected_stars:
            yield "injected_stars", "injection_hosts are given, and would not be used"

    def settings(self) -> TrainingSettings:
        return TrainingSettings(
            known=tuple(self.known_lists),
            labels=tuple(self.labels),
            candidates=self.candidates or None,
            model=self.model or None,
            preset=self.preset,
            classes=tuple(self.classes) or None,
            folds=self.folds or None,
            epochs=self.epochs or None,
            seed=self.seed,
            candidate_weight=self.candidate_weight,
            near_misses=NearMisses(self.near_misses),
            average=Average(self.fold_average),
            global_blocks=self.global_blocks,
            shard_count=self.shard_count,
        )
