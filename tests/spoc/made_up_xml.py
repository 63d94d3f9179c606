"""A DV XML file with diagnostics and difference images, of a source at a chosen place on the sky."""

import math

import numpy as np

from tests.curves import xml_bytes

RA_DEG, DEC_DEG, ROW, COLUMN = 359.9995, -60.0, 1004.2, 503.6


def value(tag, number, error=0.1):
    return f'<dv:{tag} value="{number}" uncertainty="{error}"/>'


def element(tag, *children, **attributes):
    named = "".join(f' {name}="{text}"' for name, text in attributes.items())
    return f"<dv:{tag}{named}>{''.join(children)}</dv:{tag}>"


def pixel_of(east_arcsec, north_arcsec, roll_deg):
    """With no roll, north is along the rows and east along the columns."""
    cos, sin = math.cos(math.radians(roll_deg)), math.sin(math.radians(roll_deg))
    return ROW + (north_arcsec * cos - east_arcsec * sin) / 21, COLUMN + (north_arcsec * sin + east_arcsec * cos) / 21


def centroid(tag, east_arcsec, north_arcsec, roll_deg, error=0.02):
    row, column = pixel_of(east_arcsec, north_arcsec, roll_deg)
    ra_deg = (RA_DEG + east_arcsec / 3600 / math.cos(math.radians(DEC_DEG))) % 360
    places = {"row": row, "column": column, "raDegrees": ra_deg, "decDegrees": DEC_DEG + north_arcsec / 3600}
    return element(tag, *(value(name, number, error) for name, number in places.items()))


def sector_images(sector=1, east=12.0, north=-5.0, roll_deg=30, fitted=True, quality=0.95, last_row=1008):
    """Images of 9 by 7 pixels, less the first corner."""
    source, pixels = pixel_of(east, north, roll_deg), []
    for row in [*range(1000, 1008), last_row]:
        for column in range(501 if row == 1000 else 500, 507):
            fluxes = (
                value("meanFluxOutOfTransit", 1e5 * np.exp(-(math.dist((row, column), (ROW, COLUMN)) ** 2))),
                value("meanFluxDifference", 500 * np.exp(-(math.dist((row, column), source) ** 2))),
            )
            pixels.append(element("differenceImagePixelData", *fluxes, ccdRow=row, ccdColumn=column))
    error = 0.5 if fitted else -1
    return element(
        "differenceImageResults",
        centroid("controlImageCentroid", 1, 2, roll_deg),
        centroid("differenceImageCentroid", east, north, roll_deg, 0.02 if fitted else -1),
        *pixels,
        element("qualityMetric", valid=str(fitted).lower(), value=quality),
        element("ticCentroidOffsets", value("raOffset", east, error), value("decOffset", north, error)),
        centroid("ticReferenceCentroid", 0, 0, roll_deg),
        sector=sector,
    )


def full_xml(*images, east=12.0, north=-5.0, error=2.5, good_share=1.0):
    offsets = {"meanRaOffset": east, "meanDecOffset": north, "meanSkyOffset": math.hypot(east, north)}
    motion = element(
        "differenceImageMotionResults",
        element("msTicCentroidOffsets", *(value(name, number, error) for name, number in offsets.items())),
        element("summaryQualityMetric", fractionOfGoodMetrics=good_share),
    )
    ghost = value("coreApertureCorrelationStatistic", 9), value("haloApertureCorrelationStatistic", 2)
    diagnostics = [
        element("binaryDiscriminationResults", value("oddEvenTransitDepthComparisonStatistic", 4)),
        element("bootstrapResults", significance=1e-125, mesMean=0.1, mesStd=1.1),
        element("centroidResults", motion),
        element("ghostDiagnosticResults", *ghost),
        *(images or [sector_images(east=east, north=north)]),
    ]
    return xml_bytes().replace(b"</dv:planetResults>", "".join([*diagnostics, "</dv:planetResults>"]).encode())
