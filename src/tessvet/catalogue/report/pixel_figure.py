"""DV's difference image, the image out of transit and the source's offsets, for print."""

from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.patches import Ellipse

from tessvet.catalogue.report.panels import COLOURS, MIN_OFFSET_REACH_ARCSEC, OFFSET_NOTES
from tessvet.catalogue.report.printing import Row, filled_in, finish
from tessvet.core.arrays import FloatArray
from tessvet.core.constants import PIXEL_ARCSEC
from tessvet.views.difference_images import DifferenceImages, SectorImage, SkyOffset

SIGMAS = 3


def draw_pixels(strip: SubFigure, images: DifferenceImages, tce: Row) -> None:
    """Draw the images of the best sector, and the offsets of all."""
    image, scale = images.best, f"column; a pixel is {PIXEL_ARCSEC:g} arcsec"
    difference, direct, offsets = (strip.add_subplot(1, 3, column) for column in (1, 2, 3))
    _draw_image(difference, image, image.difference)
    quality = f"Quality {image.quality:.2f}".replace("nan", "unknown") + ("." if image.is_good else ": unlike a star.")
    finish(difference, f"Difference, sector {image.sector}", scale, "row", [quality])
    _draw_image(direct, image, image.out_of_transit)
    finish(direct, f"Out of transit, sector {image.sector}", scale, "row")
    _draw_offsets(offsets, images)
    notes = [filled_in(note, tce) for note in OFFSET_NOTES]
    finish(offsets, "Offsets of the source", "east, arcsec", "north, arcsec", notes)


def _draw_image(axes: Axes, image: SectorImage, values: FloatArray) -> None:
    axes.imshow(values, origin="lower", cmap="gray")
    axes.set_autoscale_on(False)
    if target := image.target:
        axes.plot(target.column, target.row, "x", color=COLOURS["target"], label="target")
    if source := image.source:
        _draw_source(axes, source.column, source.row, source.column_err, source.row_err, "source")
    if image.north and image.east:
        for letter, (up, right) in {"N": image.north, "E": image.east}.items():
            axes.annotate(
                letter,
                (1.25, 0.25),
                (24 * right, 24 * up),
                xycoords="axes fraction",
                textcoords="offset points",
                arrowprops={"arrowstyle": "<-", "shrinkB": 0},
                ha="center",
                va="center",
                fontsize=8,
            )


def _draw_source(axes: Axes, x: float, y: float, x_err: float, y_err: float, name: str) -> None:
    axes.plot(x, y, "+", color=COLOURS["source"], label=f"{name}, {SIGMAS} sigma")
    axes.add_patch(Ellipse((x, y), 2 * SIGMAS * x_err, 2 * SIGMAS * y_err, fill=False, color=COLOURS["source"]))


def _draw_offsets(axes: Axes, images: DifferenceImages) -> None:
    """As on the sky: north is up and east is left."""
    reaches = [MIN_OFFSET_REACH_ARCSEC]
    axes.plot(0, 0, "x", color=COLOURS["target"], label="target", zorder=3)
    for is_good, label, colour in ((True, "sector", "blue"), (False, "poor image", "grey")):
        if offsets := [image.offset for image in images.sectors if image.offset and image.is_good == is_good]:
            east, north, east_err, north_err = zip(*map(_values, offsets), strict=True)
            axes.errorbar(east, north, north_err, east_err, fmt="none", color=COLOURS[colour], lw=1, label=label)
            reaches += [_reach(offset, 1) for offset in offsets]
    if mean := images.mean_offset:
        _draw_source(axes, *_values(mean), "mean")
        reaches.append(_reach(mean, SIGMAS))
    reach = 1.1 * max(reaches)
    axes.set(xlim=(reach, -reach), ylim=(-reach, reach), aspect="equal")


def _values(offset: SkyOffset) -> tuple[float, float, float, float]:
    return offset.east_arcsec, offset.north_arcsec, offset.east_err_arcsec, offset.north_err_arcsec


def _reach(offset: SkyOffset, sigmas: float) -> float:
    east, north, east_err, north_err = _values(offset)
    return max(abs(east) + sigmas * east_err, abs(north) + sigmas * north_err)
