PYTHON ?= python3
VENV ?= .venv
TESTS ?= tests/unit tests/integration
WORKERS ?= 2
# The cases that lean most on Ansible itself.
MAIN_CASES := execution moving reads report task_input
# The interpreters of `make matrix` come from conda-forge unless these name others.
OLDEST_PYTHON ?= $$($(VENV)/bin/python -m support.conda 3.9)
NEWEST_PYTHON ?= $$($(VENV)/bin/python -m support.conda 3.13)

OLDEST_LIBRARIES := 'ansible-core==2.15.*' 'kubernetes==24.2.0' 'urllib3==1.26.*'
BIN := $(abspath $(VENV))/bin
INSTALLED := $(VENV)/.installed
# Ansible finds a collection only under ansible_collections/NAMESPACE/NAME, wherever the checkout is.
LINK := .cache/ansible_collections/kubeplan/core
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check
PYTEST := -m pytest --numprocesses $(WORKERS) --dist loadfile

export PATH := $(BIN):$(PATH)
export ANSIBLE_COLLECTIONS_PATH := $(CURDIR)/.cache
export PYTHONPATH := $(CURDIR)/tests:$(CURDIR)/.cache

.PHONY: help setup binaries test compare matrix matrix-main test-oldest test-newest lint reference demo bench

help:
	@echo "make demo       preview, apply, drift and repair on a disposable control plane"
	@echo "make test       unit and integration tests (TESTS=path, KUBEPLAN_K8S_VERSION=1.29.4)"
	@echo "make compare    one playbook under kubernetes.core and this collection, result by result"
	@echo "make matrix     the tests on the oldest and the newest supported stack"
	@echo "make matrix-main  the same for the unit tests and the main cases alone"
	@echo "make lint       linters, types, documentation and packaging checks"
	@echo "make reference  regenerate docs/reference from ansible-doc"
	@echo "make bench      time the collection beside kubectl and kubernetes.core"

test: binaries
	$(VENV)/bin/python $(PYTEST) $(TESTS)

compare: binaries
	$(VENV)/bin/pytest -m compare tests/integration/test_drop_in.py

matrix: test-oldest test-newest

matrix-main:
	$(MAKE) matrix TESTS="tests/unit $(MAIN_CASES:%=tests/integration/test_%.py)"

test-oldest: setup .venv-oldest/.installed
	KUBEPLAN_K8S_VERSION=1.29.4 .venv-oldest/bin/python $(PYTEST) $(TESTS)

test-newest: setup .venv-newest/.installed
	.venv-newest/bin/python $(PYTEST) $(TESTS)

lint: setup
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports --no-cache
	$(VENV)/bin/ansible-lint
	$(VENV)/bin/antsibull-changelog lint
	$(VENV)/bin/python tools/reference.py --check
	tools/check-package

reference: setup
	$(VENV)/bin/python tools/reference.py

demo: binaries
	$(VENV)/bin/python demo/walkthrough.py

bench: binaries
	$(VENV)/bin/python benchmarks/run.py $(CASES)

binaries: setup
	@$(VENV)/bin/python -m support.binaries
	@$(VENV)/bin/python -m support.programs

setup: $(INSTALLED)
	@mkdir -p $(dir $(LINK))
	@test -L $(LINK) || ln -s ../../.. $(LINK)

$(INSTALLED): requirements.txt requirements-test.txt requirements-dev.txt
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python $(PIP_INSTALL) --requirement requirements-dev.txt
	@touch $@

.venv-oldest/.installed: requirements.txt requirements-test.txt | setup
	test -x $(@D)/bin/pip || "$(OLDEST_PYTHON)" -m venv $(@D)
	$(@D)/bin/python $(PIP_INSTALL) --requirement requirements-test.txt $(OLDEST_LIBRARIES)
	@touch $@

.venv-newest/.installed: requirements.txt requirements-test.txt | setup
	test -x $(@D)/bin/pip || "$(NEWEST_PYTHON)" -m venv $(@D)
	$(@D)/bin/python $(PIP_INSTALL) --upgrade --requirement requirements-test.txt
	@touch $@
