PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
VERSION := $(shell sed -n 's/^__version__ = "\(.*\)"/\1/p' src/tessvet/__init__.py)
IMAGE ?= localhost/tessvet
OVERLAY ?= k8s/overlays/self-contained
# PyPI's torch brings several GB of CUDA libraries. pip prefers the CPU build when it is offered both.
TORCH_SOURCE ?= $(if $(GPU),,--extra-index-url https://download.pytorch.org/whl/cpu)
BUILD := docker build --file images/Dockerfile

.DEFAULT_GOAL := help
.PHONY: help install test lint test-real test-services test-cluster demo pipelines images image-cuda deploy bench

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-14s %s\n", $$1, $$2}' Makefile

install: .venv/installed ## Create .venv, with the versions in constraints.txt; GPU=1 takes torch with CUDA

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP_INSTALL) pip # an old pip spends minutes on resolving s3fs
	$(PIP_INSTALL) --no-deps --retries 1 $(TORCH_SOURCE) torch
	$(PIP_INSTALL) --editable '.[dev]'
	touch $@

demo: install ## Simulate, train and classify through the compiled pipelines, on this machine
	$(BIN)/python -m pipelines.demo demo

test: install ## Run the tests that need no data, server or cluster
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(PYTEST_ARGS)

lint: install ## Check style, formatting, the direction of imports, and types
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

test-real: install ## Test on the real TESS files in the folder TESSVET_TEST_DATA
	$(BIN)/pytest -m real_data $(PYTEST_ARGS)

test-services: install ## Test against real S3 and MLflow servers; needs SeaweedFS's `weed`
	$(BIN)/pytest -m services $(PYTEST_ARGS)

test-cluster: install ## Test on the cluster in KUBECONFIG; see docs/deployment.md
	$(BIN)/pytest -m cluster $(PYTEST_ARGS)

pipelines: install ## Compile the pipelines to pipelines/compiled/, and the tables of fields in docs/pipelines.md
	$(BIN)/python -m pipelines.compile

images: ## Build the CPU image and the MLflow server's, named after IMAGE
	$(BUILD) --tag $(IMAGE):$(VERSION) .
	$(BUILD) --tag $(IMAGE)-mlflow:$(VERSION) --target mlflow .

image-cuda: ## Build the image for training on GPUs, of several GB
	$(BUILD) --tag $(IMAGE):$(VERSION)-cuda --build-arg TORCH_SOURCE= .

deploy: ## Apply the kustomize folder OVERLAY to the current cluster, and register the schedule
	k8s/deploy $(OVERLAY)

bench: install ## Time each stage beside its baseline, on the real files in the folder DATA
	$(PIP_INSTALL) --editable '.[bench]'
	$(BIN)/python -m benchmarks --data $(or $(DATA),$(error give the folder of real files: make bench DATA=DIR))
