"""Find the real light curves that signals are injected into, and read them with their own signals masked."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tessvet.core.curves import LightCurve
from tessvet.core.ephemeris import Ephemeris
from tessvet.errors import TessvetError
from tessvet.simulation.hosts import mask_known, with_refitted
from tessvet.spoc import tce_columns
from tessvet.spoc.known_lists import read_known
from tessvet.spoc.names import FileKind, SearchRun
from tessvet.stages.classify.find_inputs import InputFile, read_table_file
from tessvet.stages.classify.plan import Plan, make_plan
from tessvet.stages.classify.read_star import read_star
from tessvet.views.row import Row
from tessvet.views.signals import prediction_of


@dataclass(frozen=True, slots=True)
class Host:
    """Light curves of one star, the signals that lists give for it, and its TCEs with their runs."""

    files: list[InputFile]
    listed: list[Ephemeris]
    tces: list[tuple[SearchRun | None, Ephemeris]]

    @property
    def signals(self) -> list[Ephemeris]:
        return [*self.listed, *(ephemeris for _, ephemeris in self.tces)]

    def masked_curves(self) -> list[LightCurve]:
        """Those of the curves that have a zero point, and enough data outside the star's own signals."""
        curves = (curve for curve in read_star(self.files).curves if curve.depth_is_known)
        masked = (mask_known(curve, with_refitted(curve, self.listed + self._tces_of(curve))) for curve in curves)
        return [curve for curve in masked if curve]

    def _tces_of(self, curve: LightCurve) -> list[Ephemeris]:
        """The TCEs of the runs that searched this curve or, failing those, of the run that is nearest in time."""
        own = [signal for run, signal in self.tces if run and any(map(run.covers, curve.sectors))]
        if own or not self.tces:
            return own
        nearest, _ = min(self.tces, key=lambda tce: abs(tce[1].epoch_btjd - curve.time_btjd[0]))
        return [signal for run, signal in self.tces if run == nearest]


def find_hosts(paths: Sequence[str], known: Sequence[str], candidates: str | None, *, by_star: bool) -> list[Host]:
    """Find the light curves under `paths`, each by itself or those of a star together.

    Their signals come from the TCE tables there, the known lists and a candidates file.
    """
    plan = make_plan(paths, features=False)
    files = sorted(plan.of_kind(FileKind.LIGHT_CURVE, FileKind.CSV_LIGHT_CURVE), key=lambda file: file.name)
    if not files:
        raise TessvetError(f"no light curve was found in {', '.join(paths)}")
    lists = [read_known(*read_table_file(uri)) for uri in known]
    tces = _signals_by_star(plan)
    users = _signals_by_star(make_plan([files[0].uri], candidates=candidates, features=False)) if candidates else {}
    groups: dict[object, list[InputFile]] = defaultdict(list)
    for file in files:
        groups[file.tic_id if by_star else file.uri].append(file)
    hosts = []
    for group in groups.values():
        tic_id = group[0].tic_id or 0
        objects = [entry for source in lists for entry in source.by_star.get(tic_id, ())]
        listed = [eclipse for entry in objects for eclipse in entry.eclipses if eclipse.period_days > 0]
        hosts.append(Host(group, listed + [signal for _, signal in users.get(tic_id, [])], tces.get(tic_id, [])))
    return hosts


def _signals_by_star(plan: Plan) -> dict[int, list[tuple[SearchRun | None, Ephemeris]]]:
    signals = defaultdict(list)
    columns = ["tic_id", "first_sector", "last_sector", *tce_columns.EPHEMERIS_NAMES]
    for row in map(Row.of, plan.tces.select(columns).to_pylist()):
        if row.tic_id and (prediction := prediction_of(row)):
            signals[row.tic_id].append((row.run, prediction.ephemeris))
    return signals
