"""The HTML report and the printed figure."""
