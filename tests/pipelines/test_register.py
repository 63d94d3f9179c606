"""Registration, through the real KFP client."""

from dataclasses import replace

import kfp
import pytest
from kfp_server_api import ApiException

from pipelines import all_tasks, form_fields
from pipelines.register import TOO_OLD_FOR_RETRIES, register_pipelines
from pipelines.settings import Deployment
from tessvet.errors import UsageError
from tessvet.stages.pipeline.forms import SectorForm
from tests.pipelines.stand_in_kfp import StandInKfp, documents_of

pytestmark = pytest.mark.filterwarnings("ignore:This client only works with")
SETTINGS = {
    "TESSVET_IMAGE": "registry.example:5000/team/tessvet:7",
    "TESSVET_SCHEDULE": "0 0 6 * * *",
    "TESSVET_SERVICE_ACCOUNT": "tessvet",
    "TESSVET_STORE": "s3://sky/tess",
    "TESSVET_GPUS": "2",
    "TESSVET_MULTI_SECTOR": "True",
    "AWS_SECRET_ACCESS_KEY": "a-secret-key",
}


@pytest.fixture(scope="module")
def deployment():
    return Deployment.from_variables(SETTINGS)


@pytest.fixture
def server(deployment):
    with StandInKfp() as server:
        register_pipelines(kfp.Client(server.url), deployment)
        yield server


def test_uploads_and_schedules_with_the_deployments_settings_and_a_repeat_changes_nothing(server, deployment):
    assert {found.display_name for found in server.pipelines} == {
        "tessvet-sector",
        "tessvet-training",
        "tessvet-update",
    }
    (run,) = server.recurring_runs
    assert (run.trigger.cron_schedule.cron, run.max_concurrency, run.no_catchup) == ("0 0 6 * * *", "1", True)
    assert (run.status, run.service_account) == ("ENABLED", "tessvet")
    assert server.version_of(run).display_name.startswith("tessvet-update-")
    wanted = {"store": "s3://sky/tess", "multi_sector": True, "model": "models:/tessvet@champion", "first_sector": 0}
    assert wanted.items() <= run.runtime_config.parameters.items()

    specs = [version.pipeline_spec["pipeline_spec"] for version in server.versions]
    assert "localhost/" not in str(specs) and SETTINGS["TESSVET_IMAGE"] + "-cuda" in str(specs)
    forms = {spec["pipelineInfo"]["name"]: spec["root"]["inputDefinitions"]["parameters"] for spec in specs}
    assert forms["tessvet-training"]["gpus"]["defaultValue"] == 2
    assert "a-secret-key" not in str([server.versions, server.recurring_runs])

    server.changes.clear()
    register_pipelines(kfp.Client(server.url), deployment)
    assert server.changes == []


def test_a_changed_setting_replaces_the_schedule_and_a_paused_one_stays_paused(server):
    server.recurring_runs[0].status = "DISABLED"
    server.changes.clear()
    register_pipelines(kfp.Client(server.url), Deployment.from_variables(SETTINGS | {"TESSVET_SINCE": "90"}))
    (run,) = server.recurring_runs
    assert (run.runtime_config.parameters["first_sector"], run.status) == (90, "DISABLED")
    assert sum("upload" in change for change in server.changes) == 1


def test_reverting_a_setting_reverts_the_form_that_the_ui_opens(server):
    for gpus in (4, 2, 4, 2):
        deployment = Deployment.from_variables(SETTINGS | {"TESSVET_GPUS": str(gpus)})
        register_pipelines(kfp.Client(server.url), deployment)
        assert form_fields(server.opened_by_the_ui("tessvet-training"))["gpus"]["defaultValue"] == gpus
    server.changes.clear()
    register_pipelines(kfp.Client(server.url), deployment)
    assert server.changes == []


def test_an_old_backend_gets_the_pipelines_without_their_retry_policy_until_it_is_upgraded(deployment, capsys):
    def policies():
        (run,) = server.recurring_runs
        assert documents_of(server.version_of(run)) == server.opened_by_the_ui("tessvet-update")
        tasks = [task for found in server.pipelines for task in all_tasks(server.opened_by_the_ui(found.display_name))]
        return {task["retryPolicy"].get("policy") for task in tasks if "retryPolicy" in task}

    with StandInKfp(knows_retry_policy=False) as server:
        register_pipelines(kfp.Client(server.url), deployment)
        assert policies() == {None} and TOO_OLD_FOR_RETRIES in capsys.readouterr().out
        server.changes.clear()
        register_pipelines(kfp.Client(server.url), deployment)
        assert server.changes == [] and TOO_OLD_FOR_RETRIES in capsys.readouterr().out
        server.knows_retry_policy = True
        register_pipelines(kfp.Client(server.url), deployment)
        assert policies() == {"POLICY_ALWAYS", "POLICY_ON_ERROR"} and "refused" not in capsys.readouterr().out


def test_the_settings_of_the_first_release_still_apply_and_the_scoring_model_is_not_fine_tuned():
    old = {"TESSVET_KNOWN": '["s3://sky/toi.csv"]', "TESSVET_TIMEOUT": "30", "TESSVET_MODEL": "bundled"}
    deployment = Deployment.from_variables(SETTINGS | old)
    assert SectorForm.filled_in(deployment.defaults("sector") | {"paths": "a"}).known_lists == ["s3://sky/toi.csv"]
    assert deployment.defaults("update")["download_timeout_seconds"] == 30
    assert [deployment.defaults(name)["model"] for name in ("update", "sector", "training")] == [
        "bundled",
        "bundled",
        "",
    ]


def test_a_refused_schedule_leaves_the_old_one(server, deployment):
    before = list(server.recurring_runs)
    with pytest.raises(ApiException, match="not allowed"):
        register_pipelines(kfp.Client(server.url), replace(deployment, service_account="other"))
    assert server.recurring_runs == before


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("SCHEDULE", "0 6 * * *", "six fields"),
        ("IMAGE", "registry.example:5000/tessvet", "a tag of its own"),
        ("IMAGE", "tessvet:latest", "a tag of its own"),
        ("SHARDS", "4", "TESSVET_SHARDS is neither"),
        ("SHARD_COUNT", "four", "TESSVET_SHARD_COUNT must look like 4"),
        ("SHARD_COUNT", "0", "TESSVET_SHARD_COUNT is 0. Type .* from 1 to 64"),
        ("CANDIDATE_WEIGHT", "50", "TESSVET_CANDIDATE_WEIGHT is 50. Type .* from 0 to 1"),
        ("RESCORE", "true", "TESSVET_RESCORE is neither"),
        ("UPDATE_DEADLINE_HOURS", "0", "must be from 0.01"),
        ("UPDATE_DEADLINE_HOURS", "12h", "must look like"),
        ("SINCE", "true", "TESSVET_SINCE must look like 4"),
        ("TIMEOUT", "NaN", "above 0"),
        ("CONNECTIONS", "500", "from 1 to 32"),
        ("STORE", "my-bucket/tess", "s3://BUCKET"),
        ("STORE", "s3://key:hunter2@sky/tess", "must not hold credentials"),
        ("STORE", "s3://key:hunter2/x@sky/tess", "must not hold credentials"),
        ("KNOWN", '["https://me:hunter2@example.org/toi.csv"]', "must not hold credentials"),
    ],
)
def test_a_wrong_setting_is_named_and_no_password_is_shown(name, value, cause):
    with pytest.raises(UsageError, match=cause) as raised:
        Deployment.from_variables(SETTINGS | {f"TESSVET_{name}": value})
    assert "hunter2" not in str(raised.value)
