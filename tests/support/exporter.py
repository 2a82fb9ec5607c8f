"""Runs the export in this process, and reads what it wrote."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ansible_collections.kubeplan.core.plugins.module_utils._pipeline.run import Run, perform
from ansible_collections.kubeplan.core.plugins.module_utils._tasks.export import EXPORT_SPEC, export
from support.workshop import Json, Result, Workshop, no_writes


class Exporter:
    def __init__(self, shop: Workshop, dest: Path) -> None:
        self.shop = shop
        self.dest = dest

    def __call__(self, check: bool = False, fails: bool = False, **options: Any) -> Result:
        given = {"dest": str(self.dest), "namespaces": [self.shop.namespace], **options}
        params = ArgumentSpecValidator(EXPORT_SPEC).validate(given).validated_parameters
        with no_writes(self.shop.plane):
            result = perform(export, params, Run(self.shop.environ, check, diff=True))
        assert bool(result.get("failed")) == fails, result["msg"]
        return Result(result)

    def manifests(self) -> dict[str, Json]:
        """By `Kind name`, without the namespace that each test has of its own."""
        found = [yaml.safe_load(path.read_text()) for path in self.dest.rglob("*.yaml")]
        for manifest in found:
            manifest["metadata"].pop("namespace", None)
        return {label(manifest): manifest for manifest in found if manifest["kind"] != "Namespace"}

    def assert_plans_no_change(self) -> None:
        texts = [path.read_text() for path in self.dest.rglob("*.yaml")]
        assert self.shop.preview(definition=texts, namespace=None).changes == set()


def label(manifest: Json) -> str:
    return f"{manifest['kind']} {manifest['metadata']['name']}"


def send(shop: Workshop, how: str, manifests: list[Json]) -> None:
    if how == "kubeplan":
        shop.run(definition=manifests, bundle="all")
    elif how == "kubectl apply":
        shop.plane.kubectl(
            "apply", "-n", shop.namespace, "-f-", stdin={"apiVersion": "v1", "kind": "List", "items": manifests}
        )
    else:
        for manifest in manifests:
            (shop.server_side_apply if how == "argocd-controller" else shop.create)(manifest, how)
