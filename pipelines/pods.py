"""What each task asks of the cluster. The secret and the config map are those of k8s/base."""

from dataclasses import dataclass
from enum import StrEnum

from kfp import dsl, kubernetes

from tessvet.stages.pipeline.running import S3_ADDRESS, S3_KEYS, S3_PREFIX

USER_ID = 10001
GPU = "nvidia.com/gpu"
# Argo counts this from the start of a task's first try, and kills a later try that is running when it ends.
RETRY_WINDOW = "720h"


class Retried(StrEnum):
    """When Argo tries a task again. It cannot tell one exit status from another."""

    AFTER_ANY_FAILURE = "Always"
    IF_ITS_POD_IS_LOST = "OnError"


@dataclass(frozen=True, slots=True, kw_only=True)
class Size:
    """CPU and memory are each a request and a limit."""

    cpu: tuple[str, str]
    memory: tuple[str, str]
    retries: int = 2
    retried: Retried = Retried.AFTER_ANY_FAILURE


SMALL = Size(cpu=("250m", "1"), memory=("512Mi", "2Gi"))
SHARD = Size(cpu=("500m", "2"), memory=("1Gi", "4Gi"))
WHOLE_RUN = Size(cpu=("1", "2"), memory=("2Gi", "16Gi"))
# Each pre-emption costs a try.
TRAINING = Size(cpu=("1", "4"), memory=("2Gi", "16Gi"), retries=8)
# For a task whose failure is its answer, such as that a field is wrong.
VERDICT = Size(cpu=("250m", "2"), memory=("512Mi", "16Gi"), retried=Retried.IF_ITS_POD_IS_LOST)


def pod(name: str, size: Size, task: dsl.PipelineTask) -> dsl.PipelineTask:
    """Give a task its name in the UI, its resources and retries, and the deployment's settings."""
    task.set_display_name(name)
    task.set_cpu_request(size.cpu[0]).set_cpu_limit(size.cpu[1])
    task.set_memory_request(size.memory[0]).set_memory_limit(size.memory[1])
    task.set_retry(size.retries, "10s", backoff_factor=2, backoff_max_duration=RETRY_WINDOW, policy=size.retried.value)
    # KFP's cache knows a step's parameters but not what is in the store. The steps skip finished work themselves.
    task.set_caching_options(False)
    # A pod with a role needs no keys, and AWS itself no endpoint.
    kubernetes.use_secret_as_env(task, "tessvet-s3", {key: S3_PREFIX + key for key in S3_KEYS}, optional=True)
    kubernetes.use_config_map_as_env(task, "tessvet", {key: S3_PREFIX + key for key in S3_ADDRESS}, optional=True)
    kubernetes.use_config_map_as_env(task, "tessvet", {"MLFLOW_TRACKING_URI": "MLFLOW_TRACKING_URI"})
    kubernetes.empty_dir_mount(task, "tmp", "/tmp")
    kubernetes.empty_dir_mount(task, "shared-memory", "/dev/shm", medium="Memory", size_limit="1Gi")
    kubernetes.set_security_context(task, run_as_user=USER_ID, run_as_group=USER_ID, run_as_non_root=True)
    kubernetes.add_pod_label(task, "app.kubernetes.io/name", "tessvet-task")
    return task


def with_gpus(task: dsl.PipelineTask, *, gpus: str, image: str) -> dsl.PipelineTask:
    """Let outputs of an earlier step choose a task's image and GPUs. Both must also be inputs of the task."""
    task.set_container_image(image).set_accelerator_type(GPU).set_accelerator_limit(gpus)
    return kubernetes.add_toleration(task, key=GPU, operator="Exists", effect="NoSchedule")
