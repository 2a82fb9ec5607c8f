"""Each kubeconfig makes us the same user in the same namespace as it makes kubectl, or is refused by both."""

import base64
import json
import os
import subprocess
from contextlib import closing

import pytest
import yaml

from ansible_collections.kubeplan.core.plugins.module_utils._cluster.transport import Transport
from ansible_collections.kubeplan.core.plugins.module_utils._connection.settings import load_settings
from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from support.controlplane import Authority

REVIEWS = "/apis/authentication.k8s.io/v1/selfsubjectreviews"
REVIEW = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}
ADMIN, NO_CA = {"token": "admin-token"}, {"certificate-authority": None}
CERTIFICATE = {"client-certificate": "crt", "client-key": "key"}
CREDENTIAL = {"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "%s"}}
PLUGIN = {"apiVersion": CREDENTIAL["apiVersion"], "command": "./login", "interactiveMode": "Never"}
ELSEWHERE = {"contexts": [{"name": "d", "context": {"cluster": "c", "user": "u", "namespace": "second"}}]}


def config(user=ADMIN, cluster=(), **context):
    """Words in <brackets> are filled in by the test."""
    return {
        "current-context": "c",
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u", **context}}],
        "clusters": [{"name": "c", "cluster": {"server": "<url>", "certificate-authority": "ca", **dict(cluster)}}],
        "users": [{"name": "u", "user": user}],
    }


# The user that is expected, and the files of KUBECONFIG. None is a file that does not exist.
CASES = {
    "token": ("admin", config(namespace="shop")),
    "tokenFile": ("editor", config({"tokenFile": "token"})),
    "token beside tokenFile": ("editor", config({**ADMIN, "tokenFile": "token"})),
    "token beside a missing tokenFile": ("admin", config({**ADMIN, "tokenFile": "none"})),
    "token beside an empty tokenFile": ("admin", config({**ADMIN, "tokenFile": "empty"})),
    "missing tokenFile": (None, config({"tokenFile": "none"})),
    "certificate files": ("carrier", config(CERTIFICATE)),
    "certificate data": ("carrier", config({"client-certificate-data": "<crt>", "client-key-data": "<key>"})),
    "certificate beside token": ("carrier", config({**ADMIN, **CERTIFICATE})),
    "certificate without key": (None, config({"client-certificate": "crt"})),
    "plugin with arguments": ("viewer", config({"exec": {**PLUGIN, "args": ["viewer-token"]}})),
    "plugin with variables": ("editor", config({"exec": {**PLUGIN, "env": [{"name": "T", "value": "editor-token"}]}})),
    "plugin beside token": ("admin", config({**ADMIN, "exec": {**PLUGIN, "args": ["viewer-token"]}})),
    "plugin without token": (None, config({"exec": PLUGIN})),
    "impersonation": ("guest", config({**ADMIN, "as": "guest", "as-uid": "7", "as-groups": ["a", "b"]})),
    "extras": ("guest", config({**ADMIN, "as": "guest", "as-user-extra": {"a.io/why%": ["x", "é"], "b": ["z"]}})),
    "groups without user": (None, config({**ADMIN, "as-groups": ["a"]})),
    "CA data": ("admin", config(cluster={**NO_CA, "certificate-authority-data": "<ca>"})),
    "no CA": (None, config(cluster=NO_CA)),
    "missing CA": (None, config(cluster={"certificate-authority": "none"})),
    "insecure": ("admin", config(cluster={**NO_CA, "insecure-skip-tls-verify": True})),
    "insecure beside a wrong CA": (
        None,
        config(cluster={"certificate-authority": "stranger", "insecure-skip-tls-verify": True}),
    ),
    "tls-server-name": ("admin", config(cluster={"tls-server-name": "localhost"})),
    "wrong tls-server-name": (None, config(cluster={"tls-server-name": "other"})),
    "trailing slash": ("admin", config(cluster={"server": "<url>/"})),
    "unknown context": (None, {**config(), "current-context": "other"}),
    "first file wins": ("admin", config(), config({"token": "viewer-token"}, namespace="second")),
    "users are not merged": ("admin", config(), config({"as": "guest"})),
    "missing and empty files": ("admin", None, {}, config()),
    "first current-context": ("admin", {"current-context": "d"}, config(), ELSEWHERE),
    "blank current-context": ("admin", {"current-context": "", "users": None}, config()),
    "paths follow their file": ("admin", {"users": [{"name": "u", "user": {"tokenFile": "near"}}]}, config({})),
}


@pytest.mark.parametrize("case", CASES)
def test_we_are_who_kubectl_is(plane, tmp_path, case):
    expected, *configs = CASES[case]
    certificate, key = plane.client_certificate("carrier")
    files = {"ca": plane.ca.read_text(), "crt": certificate, "key": key, "stranger": Authority().pem, "empty": ""}
    files |= {"token": "editor-token\n", "login": f"#!/bin/sh\nprintf '{json.dumps(CREDENTIAL)}' \"$1$T\"\n"}
    paths = [tmp_path / str(place) / "config" for place in range(len(configs))]
    for path, content in zip(paths, configs):
        path.parent.mkdir()
        text = yaml.safe_dump(content).replace("<url>", plane.url)
        for name, filling in files.items():
            text = text.replace(f"<{name}>", base64.b64encode(filling.encode()).decode())
            path.with_name(name).write_text(filling)
        path.with_name("login").chmod(0o700)
        if content is not None:
            path.write_text(text)
    paths[0].with_name("near").write_text("admin-token")
    environ = {"HOME": str(tmp_path), "KUBECONFIG": os.pathsep.join(map(str, paths))}

    def kubectl(*words):
        done = subprocess.run([plane.bin / "kubectl", *words], env=environ, input=b"", capture_output=True, check=False)
        return None if done.returncode else json.loads(done.stdout)

    try:
        settings = load_settings({}, environ)
        with closing(Transport(settings, 1, 30)) as transport:
            ours = transport.request("POST", REVIEWS, body=REVIEW).json()["status"]["userInfo"]
    except KubeplanError:
        ours = None
    theirs = kubectl("auth", "whoami", "--output=json")

    assert (ours and ours["username"]) == expected
    assert ours == (theirs and theirs["status"]["userInfo"])
    if any("namespace" in str(content) for content in configs):
        (context,) = kubectl("config", "view", "--minify", "--output=json")["contexts"]
        assert settings.namespace == context["context"].get("namespace", "default")
