"""What each task asks of the cluster. The secret and the config map are those of k8s/base."""

from dataclasses import dataclass

from kfp import dsl, kubernetes

from components import CUDA_SUFFIX, IMAGE
from tessvet.training import settings as training_settings

DEFAULT_STORE = "s3://tessvet/store"
MODEL_NAME = training_settings.MODEL_NAME
CHAMPION = f"models:/{MODEL_NAME}@champion"
USER_ID = 10001
GPU = "nvidia.com/gpu"
KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
ADDRESSES = ("AWS_ENDPOINT_URL", "AWS_DEFAULT_REGION", "MLFLOW_TRACKING_URI")


@dataclass(frozen=True, slots=True, kw_only=True)
class Size:
    """CPU and memory are each a request and a limit."""

    cpu: tuple[str, str]
    memory: tuple[str, str]
    retries: int = 2


SMALL = Size(cpu=("250m", "1"), memory=("512Mi", "2Gi"))
SHARD = Size(cpu=("500m", "2"), memory=("1Gi", "4Gi"))
WHOLE_RUN = Size(cpu=("1", "2"), memory=("2Gi", "16Gi"))
# Each pre-emption costs a try.
TRAINING = Size(cpu=("1", "4"), memory=("2Gi", "16Gi"), retries=8)


def pod(task: dsl.PipelineTask, size: Size) -> dsl.PipelineTask:
    task.set_cpu_request(size.cpu[0]).set_cpu_limit(size.cpu[1])
    task.set_memory_request(size.memory[0]).set_memory_limit(size.memory[1])
    task.set_retry(size.retries, backoff_duration="10s", backoff_factor=2)
    # KFP's cache knows a step's parameters but not what is in the store. The steps skip finished work themselves.
    task.set_caching_options(False)
    kubernetes.use_secret_as_env(task, "tessvet-s3", {name: name for name in KEYS})
    kubernetes.use_config_map_as_env(task, "tessvet", {name: name for name in ADDRESSES})
    kubernetes.empty_dir_mount(task, "tmp", "/tmp")
    kubernetes.empty_dir_mount(task, "shared-memory", "/dev/shm", medium="Memory", size_limit="1Gi")
    kubernetes.set_security_context(task, run_as_user=USER_ID, run_as_group=USER_ID, run_as_non_root=True)
    kubernetes.add_pod_label(task, "app.kubernetes.io/name", "tessvet-task")
    return task


def with_gpus(task: dsl.PipelineTask, count: int) -> dsl.PipelineTask:
    task.set_container_image(IMAGE + CUDA_SUFFIX).set_accelerator_type(GPU).set_accelerator_limit(count)
    return kubernetes.add_toleration(task, key=GPU, operator="Exists", effect="NoSchedule")
