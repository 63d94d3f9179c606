"""One shard's work. Run with FOLDER OUT ROUNDS, it prints the last round's CPU seconds and the peak megabytes."""

import re
import sys
import time
from pathlib import Path

from tessvet import storage
from tessvet.stages.classify.make_views import view_batches
from tessvet.stages.classify.plan import make_plan
from tessvet.views.recipe import VIEW_RECIPES
from tessvet.views.table import views_schema


def write_views(folder: Path, out: Path, recipe_name: str = "paper") -> None:
    """With the default model's views come the table model's inputs and the report's plots, as in a pipeline."""
    recipe, plots = VIEW_RECIPES[recipe_name], recipe_name == "default"
    with storage.table_writer(str(out), views_schema(recipe, plots=plots)) as writer:
        for batch in view_batches(make_plan([folder], features=plots), recipe, plots=plots):
            writer.write_table(batch)


if __name__ == "__main__":
    for _ in range(int(sys.argv[3])):
        start = time.process_time()
        write_views(Path(sys.argv[1]), Path(sys.argv[2]), "default")
    # getrusage's peak would include that of the parent process.
    peak_kib = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    print(time.process_time() - start, int(peak_kib) * 1024 / 1e6)
