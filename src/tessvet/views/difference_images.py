"""Difference images as stored columns, and back."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np

from tessvet.core.arrays import FloatArray
from tessvet.spoc.dv import DvTce
from tessvet.spoc.dv_pixels import DifferenceImages, Pixel, SectorImage, SkyOffset
from tessvet.views.row import Series

__all__ = ["DifferenceImages", "Pixel", "SectorImage", "SkyOffset", "image_columns", "images_of"]


def image_columns(tce: DvTce | None) -> Series:
    """The values of `plot_columns.IMAGE_COLUMNS` for a TCE of a DV XML file; none if it has no images."""
    if tce is None or tce.images is None:
        return {}
    sectors = tce.images.sectors
    parts: dict[str, Sequence[object]] = {
        "sectors": [image.sector for image in sectors],
        "shapes": [image.difference.shape for image in sectors],
        "difference": [image.difference for image in sectors],
        "out_of_transit": [image.out_of_transit for image in sectors],
        "target_pix": [_as_values(image.target) for image in sectors],
        "source_pix": [_as_values(image.source) for image in sectors],
        "north": [image.north or (math.nan, math.nan) for image in sectors],
        "quality": [image.quality for image in sectors],
        "offsets_arcsec": [_as_values(image.offset) for image in sectors],
        "mean_offset_arcsec": [_as_values(tce.images.mean_offset)],
    }
    return {
        f"plot_image_{name}": np.concatenate([np.asarray(part, float).ravel() for part in values])
        for name, values in parts.items()
    }


def images_of(row: Mapping[str, object]) -> DifferenceImages | None:
    """The images in a row of plots; None if it has none."""

    def stored(name: str, width: int) -> FloatArray:
        return np.asarray(row[f"plot_image_{name}"], float).reshape(-1, width)

    if row.get("plot_image_sectors") is None:
        return None
    shapes = stored("shapes", 2).astype(int)
    ends = np.cumsum(shapes.prod(axis=1))
    difference, out_of_transit = (np.split(stored(name, 1), ends) for name in ("difference", "out_of_transit"))
    targets, sources, offsets = (stored(name, 4) for name in ("target_pix", "source_pix", "offsets_arcsec"))
    norths, qualities = stored("north", 2).tolist(), stored("quality", 1).ravel().tolist()
    sectors = [
        SectorImage(
            sector=int(sector),
            difference=difference[index].reshape(shapes[index]),
            out_of_transit=out_of_transit[index].reshape(shapes[index]),
            target=_from_values(Pixel, targets[index]),
            source=_from_values(Pixel, sources[index]),
            north=None if math.isnan(norths[index][0]) else (norths[index][0], norths[index][1]),
            offset=_from_values(SkyOffset, offsets[index]),
            quality=qualities[index],
        )
        for index, sector in enumerate(stored("sectors", 1).ravel())
    ]
    return DifferenceImages(sectors, _from_values(SkyOffset, stored("mean_offset_arcsec", 4)[0]))


def _as_values(measurement: Pixel | SkyOffset | None) -> tuple[float, ...]:
    return astuple(measurement) if measurement else (math.nan,) * 4


def _from_values[Measurement: (Pixel, SkyOffset)](kind: type[Measurement], values: FloatArray) -> Measurement | None:
    return None if np.isnan(values).any() else kind(*values.tolist())
