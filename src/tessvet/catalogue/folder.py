"""The names of the files in a catalogue folder."""

PARQUET, PLOTS = "catalogue.parquet", "plots.parquet"
CSV, ECSV, COLUMNS = "catalogue.csv", "catalogue.ecsv", "columns.csv"
TAPIR, CHANGES = "tapir_targets.csv", "changes.csv"
REPORT, SUMMARY = "report.html", "summary.json"
STARS = "stars.csv"
VERDICTS = "verdicts.csv"

OUTPUT_NAMES = (CSV, ECSV, COLUMNS, CHANGES, TAPIR, REPORT, PLOTS, PARQUET, SUMMARY)
