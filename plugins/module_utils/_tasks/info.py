"""k8s_info: read objects, and wait for them if asked."""

from __future__ import annotations

import time

from .._cluster.answers import ApiError
from .._cluster.client import Cluster
from .._cluster.discovery import UnknownKindError
from .._cluster.resources import Resource
from .._core.errors import KubeplanError
from .._core.objects import ref_of
from .._core.paths import without_fields
from .._core.sensitive import Secrets
from .._core.values import Json
from .._pipeline.options import paths_of
from .._pipeline.run import Run
from .._report.failures import error_data
from .._wait.readiness import judge
from .._wait.rules import parse_rules
from .._wait.waiting import Awaited, Waiter, WaitFailedError
from .managed_options import wait_condition_of


def gather(params: Json, run: Run) -> Json:
    hidden, secrets = paths_of(params, "hidden_fields"), Secrets(paths_of(params, "sensitive_fields"))
    rules = parse_rules(params["wait_rules"])
    result: Json = {"changed": False, "resources": [], "api_found": True}
    with run.connect(params) as cluster:
        try:
            resource, found = _read(cluster, params)
            if params["wait"] and cluster.has_plans:
                # What the run has only planned will never happen while this task waits for it.
                if not (found and all(judge(obj, wait_condition_of(params), rules).ready for obj in found)):
                    result["deferred"] = True
            elif params["wait"]:
                waiter = Waiter(cluster, params["wait_timeout"], params["wait_sleep"], run.progress, rules)
                found = _wait(cluster, resource, found, params, waiter)
            masks = params["sensitive_fields"] or not params["reveal_secrets"]
            result["resources"] = [
                without_fields(secrets.learn_and_mask(obj) if masks else obj, hidden) for obj in found
            ]
        except UnknownKindError as error:
            # The first sentence is kubernetes.core's, which playbooks test for.
            subject = f'apiVersion "{params["api_version"] or "v1"}" and kind "{params["kind"]}"'
            result.update(api_found=False, msg=f"Failed to find API for resource with {subject}")
            result["hint"] = str(error)
        except KubeplanError as error:
            result.update(error_data(error, secrets), failed=True)
        return {**result, "warnings": cluster.warnings()} if cluster.warnings() else result


def _read(cluster: Cluster, params: Json) -> tuple[Resource, list[Json]]:
    """Reads again if an empty answer may have come from discovery that was out of date."""
    while True:
        resource = cluster.discovery.resolve_option(params["kind"], params["api_version"])
        try:
            found = _fetch(cluster, resource, params)
        except ApiError as error:
            if error.is_unknown_path and cluster.discovery.refresh():
                continue
            raise
        if found or resource.built_in or not cluster.discovery.refresh():
            return resource, found


def _fetch(cluster: Cluster, resource: Resource, params: Json) -> list[Json]:
    name, namespace = params["name"], params["namespace"] or ""
    if name and resource.namespaced and not namespace:
        return []
    if name:
        obj = cluster.get(resource, namespace, name)
        return [obj] if obj else []
    labels, fields = (",".join(params[option] or ()) for option in ("label_selectors", "field_selectors"))
    try:
        return list(cluster.list(resource, namespace, labels, fields))
    except ApiError as error:
        if error.status != 400:
            raise
        cluster.settings.warnings.append(f"Nothing was found, since the server refused the selectors: {error}")
        return []


def _wait(cluster: Cluster, resource: Resource, found: list[Json], params: Json, waiter: Waiter) -> list[Json]:
    condition = wait_condition_of(params)
    while not found and waiter.remaining() > 0:
        time.sleep(min(max(params["wait_sleep"], 0.2), waiter.remaining()))
        found = _fetch(cluster, resource, params)
    # The set can change while we wait, as a rollout replaces its Pods, so it is read again until it holds still.
    while True:
        objects = [Awaited(resource, ref_of(obj), obj) for obj in found]
        try:
            waiter.until_ready(objects, condition, may_vanish=True)
        except WaitFailedError as error:
            waited = params["wait_timeout"] - max(waiter.remaining(), 0)
            # The first line is kubernetes.core's, which playbooks test for.
            lead = f"Failed to gather information about {resource.kind}(s) even after waiting for {waited:.0f} seconds"
            raise KubeplanError(f"{lead}\n{error}") from None
        if all(awaited.obj is obj for awaited, obj in zip(objects, found)):
            return found
        found = _fetch(cluster, resource, params)
