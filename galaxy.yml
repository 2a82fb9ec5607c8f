---
namespace: kubeplan
name: core
version: 0.2.0
description: Plan and apply Kubernetes manifests, Helm charts and kustomizations, with field-level previews and drift detection.
readme: README.md
authors:
  - kubeplan.core maintainers
license:
  - GPL-3.0-or-later
tags:
  - cloud
  - infrastructure
  - k8s
  - kubernetes
# Galaxy requires an address; this one stands in until the project has a public home.
repository: https://example.com/kubeplan/core
dependencies: {}
# The build does not read .gitignore. ".*" also keeps it out of .venv and of the link in .cache, which is a cycle.
build_ignore:
  - ".*"
  - "*/.*"
  - "*.tar.gz"
  - CONTRIBUTING.md
  - Makefile
  - benchmarks
  - changelogs/fragments
  - context
  - demo
  - docs/images
  - importer_result.json
  - pyproject.toml
  - requirements-*.txt
  - tests
  - tools
  - venv
