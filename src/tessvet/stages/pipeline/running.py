"""How a step runs in a pod: with our own S3 settings, patient with outages, and with plain last words."""

import logging
import os
import sys
from collections.abc import Callable, Mapping
from functools import wraps

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_chain, wait_fixed

from tessvet.errors import OutageError, TessvetError, UsageError, message_of
from tessvet.stages.pipeline.fields import Form, FormError

# KFP's launcher is this process's parent. If it saw our AWS_ variables, it would send its own artifacts to our server.
# So a pod gets them under this prefix.
S3_PREFIX = "TESSVET_STORE_"
S3_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
S3_ADDRESS = ("AWS_ENDPOINT_URL", "AWS_DEFAULT_REGION")
OUTAGE_WAITS_SECONDS = (2, 4, 8, 16, 30, 30, 30, 30)
log = logging.getLogger("tessvet")


def step[**Arguments, Result](work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function the whole work of a pod. It must be safe to repeat, since it is called again after an outage."""

    @wraps(work)
    def run(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        _adopt_s3_variables()
        for library in ("httpx", "botocore", "aiobotocore"):  # or they log each request and each new client
            logging.getLogger(library).setLevel(logging.WARNING)
        patiently = Retrying(
            retry=retry_if_exception_type(OutageError),
            wait=wait_chain(*map(wait_fixed, OUTAGE_WAITS_SECONDS)),
            stop=stop_after_attempt(len(OUTAGE_WAITS_SECONDS) + 1),
            before_sleep=_log_outage,
            reraise=True,
        )
        try:
            return patiently(work, *arguments, **options)
        except (TessvetError, OSError) as error:
            sys.stdout.flush()
            print(f"\ntessvet: {message_of(error)}\n", file=sys.stderr)
            sys.exit(2 if isinstance(error, UsageError) else 1)

    return run


def check_inputs(form: Form, checks: Mapping[str, Callable[[], object]]) -> str:
    """Try what each filled-in field names, and refuse all that fail. Returns the form as text for the later steps.

    An outage refuses nothing. The step that checks is not retried, so that is left to a later one, which is.
    """
    problems = {}
    for name, check in checks.items():
        try:
            if getattr(form, name):
                check()
        except OutageError as error:
            log.warning("The field %s could not be checked: %s", name, error)
        except (TessvetError, OSError) as error:
            problems[name] = form.problem(name, getattr(form, name), message_of(error))
    if problems:
        raise FormError(problems)
    log.info("Checked the form's %d fields", len(type(form).model_fields))
    return form.model_dump_json()


def _adopt_s3_variables() -> None:
    """Give this process the store's settings. With no keys among them, boto3 uses the pod's role."""
    ours = {name: value for name in (*S3_KEYS, *S3_ADDRESS) if (value := os.environ.get(S3_PREFIX + name))}
    if ours.keys() & S3_KEYS:
        os.environ.pop("AWS_SESSION_TOKEN", None)  # it would belong to the cluster's own keys
    os.environ.update(ours)


def _log_outage(state: RetryCallState) -> None:
    assert state.outcome
    log.warning("%s. Trying again in %.0f s", state.outcome.exception(), state.upcoming_sleep)
