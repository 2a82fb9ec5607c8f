"""Seeded stories of a release: generated charts, and what is done with each in turn."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass, field

from .charts import hook, kept
from .samples import RBAC, Json, config_map, deployment, job, obj, secret, service

_TEXTS = {
    "round": "r{{ .Values.round }}",
    "revision": "r{{ .Release.Revision }}",
    "upgrade": "is-{{ .Release.IsUpgrade }}",
    "number": "n{{ .Values.large }}",
    "scale": 'has-{{ .Capabilities.APIVersions.Has "apps/v1/Scale" }}',
    "found": 'was-{{ dig "data" "round" "none" (lookup "v1" "ConfigMap" .Release.Namespace "settings") }}',
    "lines": "one\ntwo\n",
    "fixed": "text",
}
_EVENTS = [f"{when}-{what}" for when in ("pre", "post") for what in ("install", "upgrade", "rollback", "delete")]
_POLICIES = ["", "before-hook-creation", "hook-succeeded", "before-hook-creation,hook-succeeded,hook-failed"]


@dataclass
class Move:
    """`verb` is deploy, rollback, uninstall, or by-hand, which creates or patches its objects as a person would."""

    verb: str
    objects: list[Json] = field(default_factory=list)
    values: Json = field(default_factory=dict)
    files: Json = field(default_factory=dict)
    # When a deployment's hook fails: "pre" or "post".
    fails: str = ""
    atomic: bool = False
    revision: int = 0
    keeps_history: bool = False

    @property
    def templates(self) -> list[Json]:
        gate = hook(job("hook-gate", image="broken"), f"{self.fails}-install,{self.fails}-upgrade", weight=1)
        return [*self.objects, *[gate] * bool(self.fails)]


def deploy(*objects: Json, **how: object) -> Move:
    return Move("deploy", list(objects), **how)


def story(seed: int, length: int) -> Iterator[Move]:
    rng = random.Random(seed)
    # The values of each stored revision, and whether the release is installed.
    revisions: list[Json] = []
    deployed: Json | None = None
    is_installed = False
    for number in range(length):
        targets = [n for n, values in enumerate(revisions, 1) if values != deployed and n > len(revisions) - 8]
        verbs = ["deploy"] * 4 + ["rollback"] * 2 * bool(targets and deployed) + ["uninstall"] * is_installed
        verb = rng.choice(verbs)
        if verb == "rollback":
            target = rng.choice(targets)
            revisions.append(deployed := revisions[target - 1])
            yield Move(verb, revision=target)
        elif verb == "uninstall":
            keeps_history = rng.random() < 0.3
            revisions, deployed, is_installed = revisions * keeps_history, None, False
            yield Move(verb, keeps_history=keeps_history)
        else:
            values, fails = {"round": number, "large": 10**7}, rng.choice(["", "", "", "", "pre", "post"])
            atomic = bool(fails and (deployed or not revisions)) and rng.random() < 0.4
            revisions += ([values, deployed] if deployed else []) if atomic else [values]
            deployed, is_installed = deployed if fails else values, is_installed or not atomic
            yield deploy(*_objects(rng), *_hooks(rng), values=values, fails=fails, atomic=atomic)


def _some(rng: random.Random, items: Json, least: int = 0) -> Json:
    return dict(rng.sample(sorted(items.items()), rng.randint(least, len(items))))


def _objects(rng: random.Random) -> list[Json]:
    env = [{"name": name, "value": value} for name, value in _some(rng, _TEXTS).items()]
    ports = [{"name": name, "port": port} for name, port in _some(rng, {"web": 80, "tls": 443}, 1).items()]
    rules = [{"apiGroups": [""], "resources": ["pods"], "verbs": rng.sample(["get", "list", "watch"], 2)}]
    # No Pod is asked for, so that helm's wait has nothing to wait for.
    spec = {"replicas": 0, **_some(rng, {"minReadySeconds": 3, "revisionHistoryLimit": 2})}
    candidates = [
        config_map(**_some(rng, {**_TEXTS, "empty": None})),
        config_map("other", **_some(rng, _TEXTS, 1)),
        kept(config_map("kept", round=_TEXTS["round"])),
        secret(**_some(rng, {"user": "shop", "password": "p{{ .Values.round }}"}, 1)),
        obj("v1", "Secret", "token", data={"user": "c2hvcA==", "empty": None}),
        deployment(spec=spec, env=env, **_some(rng, {"args": ["-v"], "workingDir": "/srv"})),
        service(ports=ports),
        obj("v1", "ServiceAccount", "runner", **_some(rng, {"automountServiceAccountToken": False})),
        obj(RBAC, "Role", "reader", rules=rules),
    ]
    chosen = [item for item in candidates if rng.random() < 0.6]
    for item in chosen:
        item["metadata"]["labels"] = _some(rng, {"team": "shop", "round": _TEXTS["round"]})
    return chosen


def _hooks(rng: random.Random) -> list[Json]:
    candidates = [config_map(f"hook-{name}", **_some(rng, _TEXTS, 1)) for name in "abc"]
    candidates.append(secret("hook-d", password="p{{ .Values.round }}"))
    chosen = [item for item in candidates if rng.random() < 0.7] + [job("hook-job")] * (rng.random() < 0.2)
    # A hook keeps its policy from chart to chart, or the next would find what the last has left.
    policies = dict(zip(("hook-a", "hook-b", "hook-c", "hook-d"), _POLICIES))
    return [
        hook(item, ",".join(rng.sample(_EVENTS, 3)), rng.choice([-1, 0, 2, 10]), policies.get(item["metadata"]["name"]))
        for item in chosen
    ]
