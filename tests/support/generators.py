"""Random manifests, hand edits and other programs' writes. Those programs write only names that begin with ctl."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import Any

from support.samples import ANYTHING, RBAC, Json, crd, deployment, fields, job, obj, pod_template, volume_claim

SECRET_WORD = "hush-hush"
_WORDS = ["a", "b", "c", "", "1", "true", "two\nlines", "\u00e9\U0001f680", "{{ x }}"]


def some(random: Random, **makers: Callable[[], Any]) -> Json:
    return {name: make() for name, make in makers.items() if random.random() < 0.5}


def texts(random: Random, values: list[str] = _WORDS) -> Json:
    return {
        key: random.choice(values) for key in random.sample(["k", "l", "example.com_m", "n.o"], random.randint(0, 3))
    }


def named(random: Random, make: Callable[[], Json]) -> list[Json]:
    return [{"name": name, **make()} for name in random.sample(["p", "q", "r", "s"], random.randint(0, 3))]


def words(random: Random) -> list[str]:
    return random.sample(["w", "x", "y", "z"], random.randint(0, 3))


def _metadata(random: Random) -> Json:
    return some(random, labels=lambda: texts(random, ["a", "b", ""]), annotations=lambda: texts(random))


def _container(random: Random) -> Json:
    choice = random.choice
    sources = [{"value": "1"}, {"value": "2"}, {}, {"valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}]
    handlers = [
        {"httpGet": {"port": 80}},
        {"tcpSocket": {"port": 80}, "periodSeconds": 5},
        {"exec": {"command": ["x"]}},
    ]
    ports = [{"containerPort": 53}, {"containerPort": 53, "protocol": "UDP"}, {"containerPort": 80, "name": "http"}]
    return {
        "image": choice(["shop:1", "shop:2"]),
        **some(
            random,
            args=lambda: words(random),
            env=lambda: named(random, lambda: choice(sources)),
            ports=lambda: random.sample(ports, random.randint(0, 3)),
            livenessProbe=lambda: choice(handlers),
            imagePullPolicy=lambda: choice(["Always", "IfNotPresent"]),
            stdin=lambda: choice([True, False]),
            resources=lambda: some(random, limits=lambda: {choice(["cpu", "memory"]): choice(["1000m", 1, "0.5Gi"])}),
            securityContext=lambda: some(random, runAsUser=lambda: choice([0, 7]), privileged=lambda: False),
        ),
    }


def _deployment(random: Random, _group: str) -> Json:
    choice = random.choice
    volumes = [{"emptyDir": {}}, {"configMap": {"name": "c"}}, {"hostPath": {"path": "/x"}}]
    strategies = [{"type": "Recreate"}, {}, {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 2}}]
    pod = some(
        random,
        volumes=lambda: named(random, lambda: choice(volumes)),
        nodeSelector=lambda: texts(random, ["a", "b"]),
        serviceAccountName=lambda: choice(["a", "b"]),
        hostIPC=lambda: choice([True, False]),
        tolerations=lambda: [{"key": word, "operator": "Exists"} for word in words(random)],
    )
    spec = some(random, strategy=lambda: choice(strategies), minReadySeconds=lambda: choice([0, 3]))
    wanted = deployment("x", {"replicas": 0, **spec}, pod, **_container(random))
    if random.random() < 0.2:
        wanted["spec"]["selector"] = {"matchExpressions": [{"key": "app", "operator": "Exists"}]}
    if random.random() < 0.3:
        wanted["spec"]["template"]["spec"]["containers"].insert(choice([0, 1]), {"name": "side", **_container(random)})
    return wanted


def _job(random: Random, _group: str) -> Json:
    wanted = job("x", **_container(random))
    # Suspended, so that it starts no Pods.
    wanted["spec"].update(suspend=True, **some(random, backoffLimit=lambda: random.choice([1, 2])))
    return wanted


def _pod(random: Random, _group: str) -> Json:
    spec = some(
        random,
        volumes=lambda: named(random, lambda: random.choice([{"emptyDir": {}}, {"configMap": {"name": "c"}}])),
        nodeSelector=lambda: texts(random, ["a", "b"]),
        tolerations=lambda: [{"key": word, "operator": "Exists"} for word in words(random)],
    )
    return obj("v1", "Pod", "x", spec=pod_template("x", spec, **_container(random))["spec"])


def _claim(random: Random, _group: str) -> Json:
    spec = some(
        random,
        storageClassName=lambda: random.choice(["slow", "fast"]),
        volumeMode=lambda: random.choice(["Block", "Filesystem"]),
        resources=lambda: {"requests": {"storage": random.choice(["1024Mi", "2Gi"])}},
    )
    return volume_claim("x", **spec)


def _service(random: Random, _group: str) -> Json:
    choice = random.choice
    ports = [{"name": "a", "port": 53}, {"name": "b", "port": 53, "protocol": "UDP"}, {"name": "c", "port": 80}]
    spec = some(
        random,
        type=lambda: choice(["ClusterIP", "NodePort", "LoadBalancer"]),
        selector=lambda: texts(random, ["a", "b"]),
        sessionAffinity=lambda: choice(["None", "ClientIP"]),
    )
    chosen = [
        port | some(random, targetPort=lambda: choice([8080, "http"]))
        for port in random.sample(ports, choice([1, 2, 3]))
    ]
    return obj("v1", "Service", "x", spec={"ports": chosen, **spec})


def _anything(random: Random, depth: int = 2) -> Any:
    if depth and random.random() < 0.6:
        return {key: _anything(random, depth - 1) for key in words(random)}
    return random.choice([0, 1, True, False, "", "a", 0.5, [], [1, {"a": 2}]])


def _gadget(random: Random, group: str) -> Json:
    choice = random.choice
    spec = some(
        random,
        size=lambda: choice([0, 1, 2]),
        mode=lambda: choice(["safe", "fast"]),
        parts=lambda: named(random, lambda: some(random, size=lambda: choice([1, 2]), mode=lambda: "fast")),
        tags=lambda: words(random),
        steps=lambda: named(random, lambda: some(random, mode=lambda: "fast")),
        selector=lambda: texts(random),
        settings=lambda: texts(random),
        tuning=lambda: some(random, size=lambda: choice([1, 2]), mode=lambda: "fast"),
        extra=lambda: {key: _anything(random) for key in words(random)},
    )
    return obj(f"{group}/v1", "Gadget", "x", spec=spec)


def gadget_crd(group: str) -> Json:
    mode = {"type": "string", "default": "safe"}
    item = fields(name="string", size="integer", mode=mode) | {"required": ["name"]}
    text_map = {"type": "object", "additionalProperties": {"type": "string"}}
    spec = fields(
        size="integer",
        mode=mode,
        parts={"type": "array", "items": item, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]},
        tags={"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"},
        steps={"type": "array", "items": item},
        selector=text_map | {"x-kubernetes-map-type": "atomic"},
        settings=text_map,
        tuning=fields(size="integer", mode=mode),
        extra=ANYTHING,
    )
    return crd(group, spec)


def _secret(random: Random, _group: str) -> Json:
    return obj(
        "v1", "Secret", "x", **some(random, stringData=lambda: texts(random, [f"{SECRET_WORD}-{n}" for n in range(3)]))
    )


def _role(random: Random, _group: str) -> Json:
    return obj(
        RBAC,
        "Role",
        "x",
        rules=[{"apiGroups": [""], "resources": [r], "verbs": ["get", *words(random)]} for r in words(random)],
    )


_MAKERS = {
    "ConfigMap": lambda random, _group: obj("v1", "ConfigMap", "x", **some(random, data=lambda: texts(random))),
    "Secret": _secret,
    "Role": _role,
    "Service": _service,
    "Deployment": _deployment,
    "Gadget": _gadget,
    "Job": _job,
    "Pod": _pod,
    "PersistentVolumeClaim": _claim,
}
KINDS = tuple(_MAKERS)


def manifest(random: Random, kind: str, name: str, group: str) -> Json:
    return _MAKERS[kind](random, group) | {"metadata": {"name": name, **_metadata(random)}}


def blend(random: Random, base: Any, other: Any, share: float = 0.3) -> Any:
    """`base` with some of its parts taken from `other`, added from it or dropped: a small edit."""
    if isinstance(base, list) and isinstance(other, list) and base and other and random.random() > share:
        twins = {item.get("name"): item for item in other if isinstance(item, dict) and "image" in item}
        return [blend(random, item, twins[item["name"]]) if twins and item["name"] in twins else item for item in base]
    if not (isinstance(base, dict) and isinstance(other, dict)):
        return other if random.random() < share or isinstance(base, list) else base
    blended = {}
    for key in {**base, **other}:
        if key in ("livenessProbe", "strategy", "selector") or key not in base or key not in other:
            side = other if random.random() < share else base
            blended.update({key: side[key]} if key in side else {})
        else:
            blended[key] = blend(random, base[key], other[key], share)
    return blended


def controller_write(random: Random, live: Json) -> None:
    """Adds one field of a controller's to the object, in place."""
    key, value = f"ctl{random.randint(0, 2)}", f"v{random.randint(0, 9)}"
    maps = [(live["metadata"], "labels"), (live["metadata"], "annotations")]
    lists = []
    if live["kind"] == "ConfigMap":
        maps.append((live, "data"))
    elif live["kind"] == "Deployment":
        template = live["spec"]["template"]
        app = next(container for container in template["spec"]["containers"] if container["name"] == "app")
        maps.append((template["metadata"], "annotations"))
        lists += [(app, "env", {"name": key, "value": value}), (template["spec"], "volumes", {"name": key})]
    elif live["kind"] == "Gadget":
        spec = live.setdefault("spec", {})
        maps += [(spec, "settings"), (spec, "extra")]
        lists += [(spec, "parts", {"name": key}), (spec, "tags", key)]
    parent, name, *item = random.choice([*maps, *lists])
    if not item:
        parent.setdefault(name, {})[key] = value
    elif key not in str(parent.get(name)):
        items = parent.setdefault(name, [])
        items.insert(random.randint(0, len(items)), item[0])
