# Build from the repository's root, as `make images` does.
# Behind a proxy with certificates of its own, pass those as the build secret `ca`.
ARG BASE_IMAGE=docker.io/library/python:3.14-slim

FROM ${BASE_IMAGE} AS python
RUN apt-get update \
 && apt-get install --yes --no-install-recommends libgomp1 \
 && rm -rf /var/lib/apt/lists/* \
 && python3 -m venv /opt/venv \
 && useradd --uid 10001 --home-dir /tmp --no-create-home tessvet
WORKDIR /opt/tessvet
COPY constraints.txt images/pip-install ./
# Only /tmp is writable in a pod.
ENV PATH=/opt/venv/bin:$PATH HOME=/tmp PYTHONUNBUFFERED=1 MLFLOW_DISABLE_TELEMETRY=true MLFLOW_MODEL_CATALOG_URI=""
RUN --mount=type=secret,id=ca ./pip-install uv

# The tracking server and model registry that k8s/base runs.
FROM python AS mlflow
RUN --mount=type=secret,id=ca ./pip-install mlflow boto3 psycopg2-binary
USER 10001:10001
WORKDIR /tmp
CMD ["mlflow", "server"]

# The pipelines' tasks and the `tessvet` command.
FROM python AS task
# Empty for the CUDA image: PyPI's own torch brings the CUDA libraries.
ARG TORCH_SOURCE="--index-url https://download.pytorch.org/whl/cpu"
# Torch's headers and test programs are for building extensions.
RUN --mount=type=secret,id=ca ./pip-install --no-deps ${TORCH_SOURCE} torch \
 && rm -rf /opt/venv/lib/python3*/site-packages/torch/include /opt/venv/lib/python3*/site-packages/torch/test
# The dependencies come before the source, so that an edit rebuilds in seconds.
COPY pyproject.toml ./
RUN --mount=type=secret,id=ca python -c "import tomllib; project = tomllib.load(open('pyproject.toml', 'rb'))['project']; \
extras = [name for extra in ('train', 'registry', 'pipelines') for name in project['optional-dependencies'].get(extra, [])]; \
print(*project['dependencies'], *extras, sep='\n')" | grep --invert-match '^tessvet' > requirements.txt \
 && ./pip-install --requirement requirements.txt
COPY LICENSE README.md images/compile_kernels.py ./
COPY src src
# Machine code for any processor of this architecture, since a cluster's nodes differ.
ENV NUMBA_CPU_NAME=generic
RUN --mount=type=secret,id=ca ./pip-install --no-deps . \
 && HOME=/root NUMBA_CACHE_DIR=/opt/tessvet/kernels LOKY_MAX_CPU_COUNT=1 python compile_kernels.py
COPY images/kernel_cache.py ./
ENV PYTHONPATH=/opt/tessvet NUMBA_CACHE_DIR=/tmp/kernels NUMBA_CACHE_LOCATOR_CLASSES=kernel_cache.Locator
# For the registration Job.
COPY components components
COPY pipelines pipelines
USER 10001:10001
WORKDIR /tmp
CMD ["tessvet", "--help"]
