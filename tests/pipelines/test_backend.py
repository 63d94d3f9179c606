"""What the backend does with today's graphs, and with those of release 0.1.0, whose faults it must show."""

import copy
import math
from pathlib import Path

import pytest
import yaml

from components import CUDA_SUFFIX, IMAGE
from components.training import check_training_form
from pipelines import all_tasks, read_compiled
from pipelines.pods import GPU
from pipelines.settings import Deployment
from tessvet.stages.pipeline import training
from tests.pipelines.backend import FAILURES, Attempt, DriverError, Ending, FormRefusal, Run, State, type_into_form

HOUR = 3600
TWO = ["0", "1"]
SETTINGS = {"TESSVET_IMAGE": "registry.example/tessvet:7", "TESSVET_SCHEDULE": "0 0 6 * * *"}
RELEASED_OUTPUTS = {
    "begin_update": {"due_count": 1, "fetch_shards": TWO, "shards": TWO},
    "finish_update": {"outcome": "complete"},
    "plan_simulations": {"count": 1, "shards": ["0"]},
    "begin_training": {"shards": ["0"]},
    "assemble_examples": {"groups": ["0"]},
}
RELEASED_IDLE = {"begin_update": {"due_count": 0, "fetch_shards": TWO, "shards": TWO}}


def released(name):
    return list(yaml.safe_load_all((Path(__file__).parent / "released" / f"{name}.yaml").read_text()))


def script(outputs=None, **attempts):
    """Pods that succeed, except that the first tries of each function named go as given."""

    def run_pod(step):
        waiting = attempts.get(step.function)
        attempt = waiting.pop(0) if waiting else Attempt()
        if step.function == "check_training_form":
            values = dict(zip(("form", "gpus", "image"), check_training_form.python_func(**step.inputs), strict=True))
        else:
            values = {"Output": ["0"]} | (RELEASED_OUTPUTS | (outputs or {})).get(step.function, {})
        attempt.written = {"parameterValues": values}
        return attempt

    return run_pod


@pytest.fixture(autouse=True)
def no_store(monkeypatch):
    monkeypatch.setattr(training, "check_inputs", lambda form, checks: form.model_dump_json())


@pytest.fixture(scope="module")
def today():
    return {name: read_compiled(name) for name in ("sector", "training", "update")}


def test_the_released_graphs_cost_the_pods_and_show_the_states_that_the_real_backend_gave():
    idle, busy = Run(released("update"), {}, script(RELEASED_IDLE)), Run(released("update"), {}, script())
    training_run = Run(released("training"), {}, script())
    assert (idle.pod_count, busy.pod_count, training_run.pod_count) == (9, 25, 34)
    assert busy.shown["fail-if-a-search-run-did",] is State.RUNNING_FOR_EVER
    assert len(training_run.tries_of("train_members")[0].layers) > 5
    assert "AWS_ENDPOINT_URL" in busy.steps[0].launcher_variables
    with pytest.raises(FormRefusal, match="should be in list type"):
        type_into_form(released("training"), data="s3://tessvet/my-sector")


def training_pod(documents, gpus):
    (step,) = Run(documents, type_into_form(documents, gpus=gpus), script()).tries_of("train_members")
    return step.container["resources"]["limits"].get(GPU), step.container["image"]


def test_a_training_pod_asks_for_the_gpus_in_the_form(today):
    assert training_pod(released("training"), "1") == (None, "localhost/tessvet:0.1.0-cuda")
    assert training_pod(today["training"], "1") == ("1", IMAGE + CUDA_SUFFIX)
    assert training_pod(today["training"], "0") == (None, IMAGE)
    deployed = Deployment.from_variables(SETTINGS).pipelines["training"]
    assert training_pod(deployed, "2") == ("2", "registry.example/tessvet:7-cuda")
    assert training_pod(deployed, "0") == (None, "registry.example/tessvet:7")


def test_the_driver_fails_if_a_limits_value_is_not_passed_into_its_loop(today):
    documents = copy.deepcopy(today["training"])
    (loop,) = [task for task in all_tasks(documents) if task["taskInfo"]["name"] == "Train"]
    del loop["inputs"]["parameters"]["pipelinechannel--check-training-form-gpus"]
    with pytest.raises(DriverError, match="gpus"):
        Run(documents, {"gpus": 1}, script())


@pytest.mark.parametrize("ending", sorted(FAILURES))
def test_each_working_step_is_retried_however_it_ends(ending, today):
    old = Run(released("training"), {}, script(train_members=[Attempt(ending)]))
    assert old.state is (State.SUCCEEDED if ending is Ending.DELETED else State.FAILED)
    for documents in today.values():
        for function in [step.function for step in Run(documents, {}, script()).steps[1:]]:
            run = Run(documents, {}, script(**{function: [Attempt(ending)]}))
            assert (run.state, len(run.tries_of(function))) == (State.SUCCEEDED, 2), function


def test_a_retry_may_take_as_long_as_a_training(today):
    def state(documents):
        attempts = [Attempt(Ending.DELETED, seconds=HOUR / 2), Attempt(seconds=14 * 24 * HOUR)]
        run = Run(documents, {}, script(train_members=attempts))
        assert len(run.tries_of("train_members")) == 2
        return run.state

    assert (state(released("training")), state(today["training"])) == (State.FAILED, State.SUCCEEDED)


@pytest.mark.parametrize("name", ["sector", "training", "update"])
@pytest.mark.parametrize(("ending", "tries"), [(Ending.EXIT_STATUS, 1), (Ending.DELETED, 2)])
def test_a_refused_form_is_not_retried_but_a_lost_check_is(name, ending, tries, today):
    run = Run(today[name], {}, script(**{f"check_{name}_form": [Attempt(ending)]}))
    assert run.steps[0].layers == ("Check the form",) and len(run.tries_of(f"check_{name}_form")) == tries


def test_a_pod_that_cannot_start_holds_an_update_only_until_its_deadline(today):
    def stuck(documents):
        run = Run(documents, {}, script(fetch_shard=[Attempt(seconds=math.inf)]))
        return run.state, run.seconds / HOUR

    assert stuck(released("update")) == (State.RUNNING_FOR_EVER, math.inf)
    assert stuck(today["update"]) == (State.FAILED, 23)
    deployment = Deployment.from_variables(SETTINGS | {"TESSVET_UPDATE_DEADLINE_HOURS": "1.5"})
    assert stuck(deployment.pipelines["update"]) == (State.FAILED, 1.5)


@pytest.mark.parametrize("name", ["sector", "training", "update"])
def test_a_good_run_shows_only_finished_boxes_with_plain_names_and_its_steps_lie_near_the_top(name, today):
    run = Run(today[name], {}, script())
    assert run.state is State.SUCCEEDED
    assert {layers for layers, state in run.shown.items() if state is not State.SUCCEEDED} <= {("If a sector failed",)}
    assert State.RUNNING_FOR_EVER not in run.shown.values()
    assert [layers for layers in run.shown if "-" in layers[-1] or not layers[-1][0].isupper()] == []
    assert max(len(step.layers) for step in run.steps) == 3  # a loop, its item and the step
    assert len(run.steps[-1].layers) == 1
    assert [name for step in run.steps for name in step.launcher_variables if name.startswith("AWS_")] == []


def test_a_failed_search_run_turns_the_update_red_without_retries(today):
    run = Run(today["update"], {}, script({"finish_update": {"Output": "failed"}}, fail=[Attempt(Ending.EXIT_STATUS)]))
    assert (run.state, len(run.tries_of("fail"))) == (State.FAILED, 1)


def test_the_form_takes_plain_paths_and_offers_its_choices(today):
    assert type_into_form(today["sector"], paths="s3://tessvet/my-sector") == {"paths": "s3://tessvet/my-sector"}
    for name, choice in {"preset": "paper-fast", "near_misses": "leave_out", "fold_average": "median"}.items():
        assert type_into_form(today["training"], **{name: choice}) == {name: choice}
        with pytest.raises(FormRefusal, match="drop-down"):
            type_into_form(today["training"], **{name: "other"})
