"""The chart repositories that helm knows by name, and logins that helm is given for one command only."""

from __future__ import annotations

import base64
import json
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Optional
from urllib.parse import quote, unquote, urlsplit

from .._core.errors import KubeplanError
from .._core.paths import printable
from .._core.values import Json, maps_at
from .._manifests.files import read_file
from .._manifests.reader import decode, read_values
from .._sources.programs import Finished, memory_file
from .program import Helm

# By name, the entries of repositories.yaml that previewed tasks would have written. None for one they would remove.
PlannedRepositories = Mapping[str, Optional[Json]]
RunHelm = Callable[[Sequence[str]], Finished]

_LOGIN_OR_QUERY = re.compile(r"(?<=://)[^/\s]*@|\?[^\s\"]+")


class Login(NamedTuple):
    username: str
    password: str

    def hidden_in(self, text: str) -> str:
        return text.replace(self.password, "(sensitive)").replace(quote(self.password, safe=""), "(sensitive)")


def without_logins(text: str) -> str:
    return printable(_LOGIN_OR_QUERY.sub("", text))


def split_login(url: str) -> tuple[str, Login | None]:
    """The address alone, and the login that was written in it."""
    if not (found := re.match(r"(\w+://)([^/:\s]*):([^/\s]+)@(.*)", url)):
        return url, None
    return found[1] + found[4], Login(unquote(found[2]), unquote(found[3]))


def known_repositories(helm: Helm, planned: PlannedRepositories) -> dict[str, Json]:
    """The entries of helm's repositories.yaml by name, as the run's earlier tasks would have left them."""
    asked = helm.run(["env", "HELM_REPOSITORY_CONFIG"])
    if asked.status:
        raise KubeplanError(f"helm could not say where it lists its repositories: {asked.complaint()}")
    path = os.fsdecode(asked.stdout).strip()
    text = decode(printable(path), read_file(path)) if os.path.exists(path) else ""
    documents = read_values(printable(path), text, last_key_wins=True)
    stored = {str(entry.get("name")): entry for each in documents for entry in maps_at(each, "repositories")}
    return {name: entry for name, entry in {**stored, **planned}.items() if entry}


@contextmanager
def with_repositories(helm: Helm, entries: Sequence[Json]) -> Iterator[tuple[RunHelm, Path]]:
    """A helm that knows only these repositories, and the folder of their indexes. No login reaches the disk."""
    listing = json.dumps({"repositories": entries}, default=str).encode()
    with memory_file(listing) as descriptor, tempfile.TemporaryDirectory(prefix="kubeplan-") as indexes:
        variables = {"HELM_REPOSITORY_CONFIG": f"/dev/fd/{descriptor}", "HELM_REPOSITORY_CACHE": indexes}
        yield (lambda words: helm.run(words, variables, [descriptor])), Path(indexes)


@contextmanager
def with_registry_login(helm: Helm, reference: str, login: Login) -> Iterator[RunHelm]:
    """A helm that is logged in to the registry of an oci:// reference."""
    entry = {"auth": base64.b64encode(":".join(login).encode()).decode()}
    host = urlsplit(reference).netloc
    # Docker Hub's logins are filed under the address of its first index.
    hosts = [host, "https://index.docker.io/v1/"] if host.endswith("docker.io") else [host]
    with memory_file(json.dumps({"auths": dict.fromkeys(hosts, entry)}).encode()) as descriptor:
        yield lambda words: helm.run(words, {"HELM_REGISTRY_CONFIG": f"/dev/fd/{descriptor}"}, [descriptor])
