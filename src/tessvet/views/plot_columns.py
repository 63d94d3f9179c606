"""The stored columns that plots are drawn from."""

from tessvet.schema import REAL, SERIES, column

# Each holds its values for one sector after another, with NaN for what DV did not measure. Null without a DV XML.
IMAGE_COLUMNS = [
    column("plot_image_sectors", SERIES, "The sectors that have difference images"),
    column("plot_image_shapes", SERIES, "Rows and columns of each sector's images"),
    column("plot_image_difference", SERIES, "Out of transit less in transit, row by row, in electrons a cadence"),
    column("plot_image_out_of_transit", SERIES, "The same pixels out of transit"),
    column("plot_image_target_pix", SERIES, "The target's row and column in the image, and their errors"),
    column("plot_image_source_pix", SERIES, "The same of the star fitted to the difference image"),
    column("plot_image_north", SERIES, "North as a unit vector of row and column"),
    column("plot_image_quality", SERIES, "Correlation of the difference image with the image of a star"),
    column("plot_image_offsets_arcsec", SERIES, "The source's offset east and north, and their errors", "arcsec"),
    column("plot_image_mean_offset_arcsec", SERIES, "The same four values, once, for all sectors together", "arcsec"),
]

# For people rather than networks: in real units, with NaN in empty bins. Null for a TCE with no light curve.
PLOTS = [
    column("plot_time_btjd", SERIES, "Times of plot_flux_ppm: at most 1,000 points, with none in gaps", "d"),
    column("plot_flux_ppm", SERIES, "The whole light curve, binned and not detrended", "ppm"),
    column("plot_dumps_btjd", SERIES, "Times of momentum dumps", "d"),
    column("plot_global_ppm", SERIES, "Detrended fold, in equal bins from phase -0.5 to 0.5", "ppm"),
    column("plot_half_width_hours", REAL, "The local series below have equal bins from minus this to plus this", "h"),
    column("plot_local_ppm", SERIES, "Detrended fold round the transit", "ppm"),
    column("plot_model_ppm", SERIES, "The fitted transit on the same bins", "ppm"),
    column("plot_odd_ppm", SERIES, "Local fold of the odd transits", "ppm"),
    column("plot_even_ppm", SERIES, "Local fold of the even transits", "ppm"),
    column("plot_secondary_ppm", SERIES, "Local fold round the secondary that the row's flag describes", "ppm"),
    column("plot_secondary_phase", REAL, "The phase of that secondary, from 0 to 1"),
    column("plot_centroid_mpix", SERIES, "Local fold of the centroid along its shift in transit, in 0.001 pixel"),
    column("plot_transits_btjd", SERIES, "Mid-times of the single transits, if there are at most 6", "d"),
    column("plot_transits_ppm", SERIES, "Their local series, one after another", "ppm"),
    column("plot_other_dip_ppm", SERIES, "Local fold round a significant secondary that is not the flag's", "ppm"),
    column("plot_other_dip_phase", REAL, "Its phase, from 0 to 1"),
    column("plot_other_dip_mes", REAL, "Its multiple-event statistic"),
    *(
        column(f"plot_{name}_err_ppm", SERIES, f"Errors of plot_{name}_ppm", "ppm")
        for name in ("global", "local", "odd", "even", "secondary", "other_dip")
    ),
    column("plot_centroid_err_mpix", SERIES, "Errors of plot_centroid_mpix"),
    *(column(f"plot_{name}_depth_ppm", REAL, f"Depth of the {name} transits", "ppm") for name in ("odd", "even")),
    *(column(f"plot_{name}_depth_err_ppm", REAL, "Its error", "ppm") for name in ("odd", "even")),
    column("plot_timing_btjd", SERIES, "Mid-times at a constant period, if the transit times vary", "d"),
    column("plot_timing_minutes", SERIES, "How much later each transit came", "min"),
    column("plot_timing_err_minutes", SERIES, "Its error", "min"),
    *IMAGE_COLUMNS,
]
