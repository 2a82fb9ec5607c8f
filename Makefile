PYTHON ?= python3
VENV ?= .venv
TESTS ?= $(wildcard tests/unit tests/integration)
WORKERS ?= 2

BIN := $(abspath $(VENV))/bin
INSTALLED := $(VENV)/.installed
# Ansible finds a collection only under ansible_collections/NAMESPACE/NAME, wherever the checkout is.
LINK := .cache/ansible_collections/kubeplan/core

export PATH := $(BIN):$(PATH)
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/.cache
export PYTHONPATH := $(CURDIR)/tests:$(CURDIR)/.cache

.PHONY: help setup binaries test lint demo bench

help:
	@echo "make demo    preview, apply, drift and repair on a disposable control plane"
	@echo "make test    unit and integration tests (TESTS=path, KUBEPLAN_K8S_VERSION=1.29.4)"
	@echo "make lint    ruff, mypy and ansible-lint"
	@echo "make bench   time the collection beside kubectl and kubernetes.core"

test: binaries
	$(VENV)/bin/pytest --numprocesses $(WORKERS) --dist loadfile $(TESTS)

lint: setup
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/ansible-lint

demo: binaries
	$(VENV)/bin/python demo/walkthrough.py

bench: binaries
	$(VENV)/bin/python benchmarks/run.py

binaries: setup
	@$(VENV)/bin/python -m support.binaries

setup: $(INSTALLED)
	@mkdir -p $(dir $(LINK))
	@test -L $(LINK) || ln -s ../../.. $(LINK)

$(INSTALLED): requirements.txt requirements-dev.txt
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --requirement requirements-dev.txt
	@touch $@
