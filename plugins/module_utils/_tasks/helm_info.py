"""helm_info: read a release from its record. It needs no helm program."""

from __future__ import annotations

from .._core.sensitive import Secrets, masked
from .._core.values import Json, clone
from .._helm.contents import Contents
from .._helm.history import History, status_row
from .._helm.masking import ReleaseSecrets
from .._helm.values import all_values
from .._pipeline.options import paths_of
from .._pipeline.run import Run
from .helm_specs import check_release


def describe_release(params: Json, run: Run) -> Json:
    check_release(params, run.environ)
    with run.connect(params) as cluster:
        last = History.read(cluster, params["release_namespace"], params["release_name"]).last
        result: Json = {"changed": False, "warnings": cluster.warnings()}
    states = params["release_state"] or ["deployed", "failed"]
    if not last or not {"all", last.status.partition("-")[0]} & set(states):
        return result
    release, contents = last.release, Contents(last.release)
    values = clone(all_values(release), keep_nulls=False) if params["get_all_values"] else release.get("config") or {}
    notes = release["info"].get("notes") or ""
    manifest, hooks = [d.body for d in contents.objects], [document.body for _hook, document in contents.hooks]
    if not params["reveal_secrets"]:
        secrets = Secrets(paths_of(params, "sensitive_fields"))
        secrets.learn_from_controller(params.get("_secrets") or {})
        masker = ReleaseSecrets(secrets, paths_of(params, "sensitive_values"))
        masker.study(contents)
        values, notes = masked(masker.hidden_values(release, values)), masker.scrub(notes)
        manifest, hooks = (list(map(secrets.mask, bodies)) for bodies in (manifest, hooks))
    notes = f"NOTES:\n{notes}\n" if notes else ""
    status = {**status_row(release), "values": values, "release_values": values}
    return {**result, "status": {**status, "manifest": manifest, "hooks": hooks, "notes": notes}}
