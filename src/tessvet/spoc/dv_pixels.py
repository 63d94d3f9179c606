"""The difference images in a DV XML file: where on the sky the light goes missing in transit."""

import cmath
import math
from dataclasses import dataclass
from xml.etree.ElementTree import Element

import numpy as np

from tessvet.core.arrays import FloatArray

# DV's own limit on the correlation between a difference image and the image of a star.
GOOD_QUALITY = 0.7
# Positions have seven digits, so two that are closer than this give no direction.
MIN_BASELINE_PIX = 0.01
# A mask fills most of its bounding box. One that does not is damaged, and could ask for any amount of memory.
MAX_BOX_OVER_MASK = 20


@dataclass(frozen=True, slots=True)
class Pixel:
    """A place in an image, with one-sigma errors. The centre of `image[0, 0]` is at row 0 and column 0."""

    row: float
    column: float
    row_err: float
    column_err: float


@dataclass(frozen=True, slots=True)
class SkyOffset:
    """Where the signal's source lies from the target's catalogue position."""

    east_arcsec: float
    north_arcsec: float
    east_err_arcsec: float
    north_err_arcsec: float


@dataclass(frozen=True, slots=True)
class SectorImage:
    """One sector's images of one TCE, as (rows, columns) in electrons a cadence, with NaN outside the mask.

    `difference` is out of transit less in transit, so the source is bright. `north` is a unit vector of (row, column).
    `quality` is the difference image's correlation with the image of a star, or NaN.
    """

    sector: int
    difference: FloatArray
    out_of_transit: FloatArray
    target: Pixel | None
    source: Pixel | None
    north: tuple[float, float] | None
    offset: SkyOffset | None
    quality: float

    @property
    def east(self) -> tuple[float, float] | None:
        """A unit vector of (row, column). Every CCD sees the sky with the same handedness."""
        return self.north and (-self.north[1], self.north[0])

    @property
    def is_good(self) -> bool:
        return self.quality >= GOOD_QUALITY


@dataclass(frozen=True, slots=True)
class DifferenceImages:
    """A TCE's images, of one sector or more, and DV's robust mean of their offsets."""

    sectors: list[SectorImage]
    mean_offset: SkyOffset | None

    @property
    def best(self) -> SectorImage:
        """The sector whose difference image looks most like a star."""
        return max(self.sectors, key=lambda image: np.nan_to_num(image.quality, nan=-math.inf))


def read_difference_images(results: Element) -> DifferenceImages | None:
    """The images under one `planetResults` element; None if it has none. Damage raises ValueError or LookupError."""
    sectors = [image for node in results.iterfind("differenceImageResults") if (image := _sector_image(node))]
    mean = results.find("centroidResults/differenceImageMotionResults/msTicCentroidOffsets")
    mean_offset = _pair(mean, "meanRaOffset", "meanDecOffset")
    return DifferenceImages(sectors, mean_offset and SkyOffset(*mean_offset)) if sectors else None


def _sector_image(node: Element) -> SectorImage | None:
    pixels = node.findall("differenceImagePixelData")
    if not pixels:
        return None
    places = np.array([(float(pixel.attrib["ccdRow"]), float(pixel.attrib["ccdColumn"])) for pixel in pixels])
    corner = places.min(axis=0)
    shape = places.max(axis=0) - corner + 1
    if not shape.prod() <= MAX_BOX_OVER_MASK * len(pixels):
        raise ValueError("the pixels of an image lie far apart")
    difference, out_of_transit = images = np.full((2, *shape.astype(int)), np.nan)
    rows, columns = (places - corner).astype(int).T
    for image, tag in zip(images, ("meanFluxDifference", "meanFluxOutOfTransit"), strict=True):
        image[rows, columns] = [_measurement(pixel, tag)[0] for pixel in pixels]

    def pixel(tag: str) -> Pixel | None:
        found = _pair(node.find(tag), "row", "column")
        return found and Pixel(found[0] - float(corner[0]), found[1] - float(corner[1]), *found[2:])

    offset = _pair(node.find("ticCentroidOffsets"), "raOffset", "decOffset")
    quality = node.find("qualityMetric[@valid='true']")
    return SectorImage(
        sector=int(node.attrib["sector"]),
        difference=difference,
        out_of_transit=out_of_transit,
        target=pixel("ticReferenceCentroid"),
        source=pixel("differenceImageCentroid"),
        north=_north(node),
        offset=offset and SkyOffset(*offset),
        quality=math.nan if quality is None else float(quality.attrib["value"]),
    )


def _north(node: Element) -> tuple[float, float] | None:
    """North in the image, from the two farthest apart of the points that the file gives in pixels and on the sky."""
    points = []
    for tag in ("ticReferenceCentroid", "controlImageCentroid", "differenceImageCentroid"):
        centroid = node.find(tag)
        if (pixel := _pair(centroid, "row", "column")) and (sky := _pair(centroid, "raDegrees", "decDegrees")):
            points.append((complex(*pixel[:2]), *sky[:2]))
    pairs = [(first, second) for first in points for second in points if abs(second[0] - first[0]) > MIN_BASELINE_PIX]
    if not pairs:
        return None
    (start, start_ra, start_dec), (end, end_ra, end_dec) = max(pairs, key=lambda pair: abs(pair[1][0] - pair[0][0]))
    east_deg = ((end_ra - start_ra + 180) % 360 - 180) * math.cos(math.radians(start_dec))
    north = cmath.rect(1, cmath.phase(end - start) - math.atan2(east_deg, end_dec - start_dec))
    return north.real, north.imag


def _pair(parent: Element | None, first: str, second: str) -> tuple[float, float, float, float] | None:
    """Two values and then their errors; None unless both were measured."""
    (first_value, first_err), (second_value, second_err) = _measurement(parent, first), _measurement(parent, second)
    found = first_value, second_value, first_err, second_err
    return found if all(map(math.isfinite, found)) else None


def _measurement(parent: Element | None, tag: str) -> tuple[float, float]:
    """A child's value and error, or NaN for both. DV writes an error of -1 for what it did not compute."""
    node = None if parent is None else parent.find(tag)
    if node is None or (error := float(node.attrib["uncertainty"])) < 0:
        return math.nan, math.nan
    return float(node.attrib["value"]), error
