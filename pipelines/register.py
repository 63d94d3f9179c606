"""Register the first champion, the pipelines and the schedule. Safe to repeat: python -m pipelines.register

The registration Job runs this.
It reads KF_PIPELINES_ENDPOINT, MLFLOW_TRACKING_URI, the AWS_ variables and those of `pipelines.settings`.
"""

import json
import os
import sys
import tempfile
from typing import Any

import kfp
import yaml

from pipelines import KfpMapping
from pipelines.settings import Deployment
from tessvet import __version__, storage
from tessvet.errors import TessvetError, UsageError

EXPERIMENT = "tessvet"
SCHEDULE = "tessvet-update"


def register_pipelines(client: kfp.Client, deployment: Deployment) -> None:
    versions = {name: _upload(client, documents) for name, documents in deployment.pipelines.items()}
    _schedule(client, deployment, versions["update"])


def _upload(client: kfp.Client, documents: list[KfpMapping]) -> Any:
    """Upload a pipeline and return its version, which is named after its content so that none is uploaded twice."""
    info = documents[0]["pipelineInfo"]
    name = f"{info['name']}-{__version__}-{storage.fingerprint(documents)[:8]}"
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        yaml.dump_all(documents, file, yaml.CSafeDumper)
        file.flush()
        pipeline_id = client.get_pipeline_id(info["name"])
        pipeline_id = pipeline_id or client.upload_pipeline(file.name, info["name"], info["description"]).pipeline_id
        uploaded = client.list_pipeline_versions(pipeline_id, filter=_named(name)).pipeline_versions
        return uploaded[0] if uploaded else client.upload_pipeline_version(file.name, name, pipeline_id)


def _schedule(client: kfp.Client, deployment: Deployment, version: Any) -> None:
    """Create the recurring update, or replace one that differs, since KFP cannot change a recurring run.

    The new one comes first, so that a refusal leaves the old one running.
    """
    experiment_id = client.create_experiment(EXPERIMENT).experiment_id
    old = client.list_recurring_runs(experiment_id=experiment_id, filter=_named(SCHEDULE), page_size=100).recurring_runs
    old = old or []
    description = (
        f"{version.display_name} at {deployment.cron} as {deployment.service_account or 'the default account'}"
    )
    kept = next((run for run in old if run.description == description), None)
    if kept is None:
        client.create_recurring_run(
            experiment_id,
            SCHEDULE,
            description,
            cron_expression=deployment.cron,
            max_concurrency=1,
            no_catchup=True,
            params=deployment.defaults("update"),
            pipeline_id=version.pipeline_id,
            version_id=version.pipeline_version_id,
            enabled=not any(run.status == "DISABLED" for run in old),  # a schedule that was paused stays so
            service_account=deployment.service_account or None,
        )
    for run in old:
        if run is not kept:
            client.delete_recurring_run(run.recurring_run_id)
    print(f"Scheduled: {description}")


def _named(name: str) -> str:
    return json.dumps({"predicates": [{"operation": "EQUALS", "key": "display_name", "stringValue": name}]})


def main() -> None:
    from tessvet.stages.train.register import register_first_champion

    deployment = Deployment.from_variables(os.environ)
    defaults = deployment.defaults("training")
    storage.list_names(defaults["store"])  # fails now if the bucket or the keys are wrong
    print(f"Champion: {register_first_champion(defaults['store'], name=defaults['model_name']).uri}")
    register_pipelines(kfp.Client(os.environ["KF_PIPELINES_ENDPOINT"]), deployment)


if __name__ == "__main__":
    try:
        main()
    except TessvetError as error:
        print(f"tessvet: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)  # the Job tries again only after 1
