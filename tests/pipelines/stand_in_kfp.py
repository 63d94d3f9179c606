"""A stand-in for the API server of Kubeflow Pipelines. What it takes and gives goes through the API's own models."""

import email
import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import kfp_server_api as api
import yaml
from google.protobuf import json_format
from kfp.pipeline_spec import pipeline_spec_pb2

from pipelines import all_tasks

MODELS = api.ApiClient()
KINDS = {"STRING": str, "BOOLEAN": bool, "LIST": list, "NUMBER_INTEGER": int | float, "NUMBER_DOUBLE": int | float}


class Refusal(Exception):
    pass


class StandInKfp:
    """`changes` lists the requests that changed something. `allowed_accounts` is the server's allow-list.

    Release 2.17.0 does not know a retry's `policy`, and refuses a pipeline that has one.
    """

    def __init__(self, host="127.0.0.1", *, knows_retry_policy=True):
        self.knows_retry_policy = knows_retry_policy
        self.pipelines, self.versions, self.experiments, self.recurring_runs = [], [], [], []
        self.changes, self.allowed_accounts = [], {None, "tessvet"}
        self._server = ThreadingHTTPServer((host, 0), _Handler)
        self._server.kfp = self
        self.url = f"http://{host}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def version_of(self, run):
        reference = run.pipeline_version_reference
        wanted = (reference.pipeline_id, reference.pipeline_version_id)
        (version,) = [found for found in self.versions if (found.pipeline_id, found.pipeline_version_id) == wanted]
        return version

    def opened_by_the_ui(self, name):
        """A pipeline's newest version, as its two documents."""
        (pipeline,) = [found for found in self.pipelines if found.display_name == name]
        return documents_of([version for version in self.versions if version.pipeline_id == pipeline.pipeline_id][-1])

    def answer(self, method, path, query, body):
        match method, *path.removeprefix("/apis/v2beta1/").split("/"):
            case "GET", "healthz":
                return api.V2beta1GetHealthzResponse(multi_user=False)
            case "GET", "pipelines":
                return api.V2beta1ListPipelinesResponse(pipelines=_page(self.pipelines, query))
            case "GET", "pipelines", pipeline_id, "versions":
                versions = [version for version in self.versions if version.pipeline_id == pipeline_id]
                return api.V2beta1ListPipelineVersionsResponse(pipeline_versions=_page(versions, query))
            case "GET", "experiments":
                return api.V2beta1ListExperimentsResponse(experiments=_page(self.experiments, query))
            case "GET", "recurringruns":
                runs = [run for run in self.recurring_runs if run.experiment_id == query["experiment_id"]]
                return api.V2beta1ListRecurringRunsResponse(recurring_runs=_page(runs, query))
            case "POST", "pipelines", "upload":
                version = self._add_version(_new_id(), query["name"], body)
                return _add(self.pipelines, api.V2beta1Pipeline(version.pipeline_id, query["name"]))
            case "POST", "pipelines", "upload_version":
                return self._add_version(query["pipelineid"], query["name"], body)
            case "POST", "experiments":
                experiment = _parse(body, "V2beta1Experiment")
                experiment.experiment_id = _new_id()
                return _add(self.experiments, experiment)
            case "POST", "recurringruns":
                return self._add_recurring_run(_parse(body, "V2beta1RecurringRun"))
            case "DELETE", "recurringruns", run_id:
                (run,) = [run for run in self.recurring_runs if run.recurring_run_id == run_id]
                self.recurring_runs.remove(run)
                return {}
        raise Refusal(f"no {method} {path}")

    def _add_version(self, pipeline_id, name, upload):
        spec, platform = yaml.load_all(upload, yaml.CSafeLoader)
        json_format.ParseDict(spec, pipeline_spec_pb2.PipelineSpec())
        json_format.ParseDict(platform, pipeline_spec_pb2.PlatformSpec())
        if not self.knows_retry_policy and any("policy" in t.get("retryPolicy", {}) for t in all_tasks([spec])):
            raise Refusal("Failed to create a pipeline version: invalid pipeline spec")
        whole = {"pipeline_spec": spec, "platform_spec": platform}
        return _add(self.versions, api.V2beta1PipelineVersion(pipeline_id, _new_id(), name, pipeline_spec=whole))

    def _add_recurring_run(self, run):
        form = self.version_of(run).pipeline_spec["pipeline_spec"]["root"]["inputDefinitions"]["parameters"]
        for name, value in run.runtime_config.parameters.items():
            if name not in form or not isinstance(value, KINDS[form[name]["parameterType"]]):
                raise Refusal(f"parameter {name} does not fit the pipeline")
        if len(run.trigger.cron_schedule.cron.split()) != 6 or run.service_account not in self.allowed_accounts:
            raise Refusal("bad schedule, or an account that is not allowed")
        run.recurring_run_id, run.status = _new_id(), {"ENABLE": "ENABLED", "DISABLE": "DISABLED"}[run.mode]
        self.recurring_runs.append(run)
        return run


def documents_of(version):
    return [version.pipeline_spec["pipeline_spec"], version.pipeline_spec["platform_spec"]]


def _new_id():
    return str(uuid.uuid4())


def _add(items, item):
    if any(other.display_name == item.display_name for other in items):
        raise Refusal(f"{item.display_name} already exists")
    items.append(item)
    return item


def _parse(body, model):
    parsed = MODELS.deserialize(SimpleNamespace(data=body), model)
    # Protobuf takes a 64-bit integer as a number or as text, and the models hold text.
    if _numbers_as_text(json.dumps(MODELS.sanitize_for_serialization(parsed))) != _numbers_as_text(body):
        raise Refusal(f"fields that {model} does not have")
    return parsed


def _numbers_as_text(document):
    return json.loads(document, parse_int=str)


def _page(items, query):
    for predicate in json.loads(query.get("filter", "{}")).get("predicates", []):
        assert predicate["operation"] in (1, api.V2beta1PredicateOperation.EQUALS)
        items = [item for item in items if getattr(item, predicate["key"]) == predicate["stringValue"]]
    assert query.get("sort_by", "") in ("", "created_at desc")
    items = items[::-1] if query.get("sort_by") else items
    return items[: int(query.get("page_size", 20))] or None  # protobuf leaves an empty list out


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get_content_maintype() == "multipart":
            form = email.message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + body)
            (file,) = form.get_payload()
            assert file.get_filename().endswith(".yaml")  # the server goes by the ending
            body = file.get_payload(decode=True)
        try:
            status, answer = 200, self.server.kfp.answer(self.command, url.path, dict(parse_qsl(url.query)), body)
            self.server.kfp.changes += [f"{self.command} {url.path}"] * (self.command != "GET")
        except Refusal as refusal:
            status, answer = 400, api.GoogleRpcStatus(code=3, message=str(refusal))
        data = json.dumps(MODELS.sanitize_for_serialization(answer)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(data))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_DELETE = do_GET
