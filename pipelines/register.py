"""Register the bundled model, the pipelines and the schedule. Safe to repeat: python -m pipelines.register

The registration Job runs this.
It reads KF_PIPELINES_ENDPOINT, MLFLOW_TRACKING_URI, the AWS_ variables and those of `pipelines.settings`.
With no endpoint, as beside a CronJob, it registers only the model.
"""

import copy
import itertools
import json
import os
import sys
import tempfile
from http import HTTPStatus
from typing import Any

import kfp
import yaml
from kfp_server_api import ApiException

from pipelines import KfpMapping, all_tasks
from pipelines.settings import Deployment
from tessvet import __version__, storage
from tessvet.errors import TessvetError, UsageError

EXPERIMENT = "tessvet"
SCHEDULE = "tessvet-update"
TOO_OLD_FOR_RETRIES = (
    "This Kubeflow Pipelines refused the steps' retry policy, as 2.17.0 does, so the pipelines are registered without "
    "it. A step is retried only if its pod is deleted, and not after an error, a memory kill or an eviction. "
    "Upgrade Kubeflow Pipelines and deploy again to have those retried."
)


def register_pipelines(client: kfp.Client, deployment: Deployment) -> None:
    try:
        versions = {name: _upload(client, documents) for name, documents in deployment.pipelines.items()}
    except ApiException as refusal:
        # KFP answers a field that it does not know with either status, and its words differ between releases.
        if refusal.status not in (HTTPStatus.BAD_REQUEST, HTTPStatus.INTERNAL_SERVER_ERROR):
            raise
        versions = {name: _upload(client, _without_policy(d)) for name, d in deployment.pipelines.items()}
        print(TOO_OLD_FOR_RETRIES)
    _schedule(client, deployment, versions["update"])


def _without_policy(documents: list[KfpMapping]) -> list[KfpMapping]:
    documents = copy.deepcopy(documents)
    for task in all_tasks(documents):
        task.get("retryPolicy", {}).pop("policy", None)
    return documents


def _upload(client: kfp.Client, documents: list[KfpMapping]) -> Any:
    """Make these documents a pipeline's newest version, which is the one that the UI opens, and return it.

    A version is named after its content, so that a repeat uploads nothing. A content that comes back gets a number.
    """
    info = documents[0]["pipelineInfo"]
    name = f"{info['name']}-{__version__}-{storage.fingerprint(documents)[:8]}"
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        yaml.dump_all(documents, file, yaml.CSafeDumper)
        file.flush()
        pipeline_id = client.get_pipeline_id(info["name"])
        pipeline_id = pipeline_id or client.upload_pipeline(file.name, info["name"], info["description"]).pipeline_id
        latest = client.list_pipeline_versions(pipeline_id, page_size=2, sort_by="created_at desc").pipeline_versions
        # Creating a pipeline makes a version of its own name, often within the same second as ours.
        newest = next((version for version in latest or [] if version.display_name != info["name"]), None)
        if newest and newest.display_name.startswith(name):
            return newest
        names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
        free = next(
            n for n in names if not client.list_pipeline_versions(pipeline_id, filter=_named(n)).pipeline_versions
        )
        return client.upload_pipeline_version(file.name, free, pipeline_id, description=info["description"])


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
    from tessvet.stages.train.register import register_bundled

    endpoint = os.environ.get("KF_PIPELINES_ENDPOINT")
    deployment = Deployment.from_variables(os.environ, has_kubeflow=bool(endpoint))
    store, name = (deployment.defaults("training")[field] for field in ("store", "model_name"))
    print(f"Reaching the store, {store}")
    storage.list_names(store)  # fails now if the bucket or the keys are wrong
    print("Registering the bundled model in MLflow. If it is new, it is first compared with the champion")
    registered = register_bundled(store, name=name)
    print(f"{registered.alias.capitalize()}: {registered.uri} ({registered.reason})")
    if endpoint:
        print("Uploading the pipelines to Kubeflow")
        register_pipelines(kfp.Client(endpoint), deployment)


if __name__ == "__main__":
    try:
        main()
    except TessvetError as error:
        print(f"tessvet: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)  # the Job tries again only after 1
