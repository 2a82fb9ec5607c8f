"""The lookups' common part: options, the connection, and manifests from files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from ansible.errors import AnsibleLookupError
from ansible.module_utils.basic import missing_required_lib
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.lookup import LookupBase
from ansible.utils.display import Display

from ...module_utils._cluster.planned import PlannedCluster
from ...module_utils._core.errors import KubeplanError, combine, did_you_mean
from ...module_utils._core.libraries import MISSING
from ...module_utils._core.values import Json
from ...module_utils._lookup.catalog import Catalog
from ...module_utils._manifests.documents import Document, Origin, read_documents
from ...module_utils._pipeline.run import Run
from ...module_utils._sources.files import listed_paths
from ...module_utils._tasks.specs import CONNECTION_SPEC
from .. import _warm_start  # noqa: F401 - for its effect
from .._ansible.plain import plain
from .._ansible.private_api import command_line, is_real_task, loader_of
from .._inputs.files import load_src, search_folders, with_connection_files
from .arguments import without_values
from .memory_store import MemoryStore


class EngineLookup(LookupBase):
    """`own_options` is an argument spec, to which the connection options and `src` are added."""

    own_options: ClassVar[Json]

    def run(self, terms: Any, variables: Json | None = None, **kwargs: Any) -> list[Any]:
        if MISSING:
            raise AnsibleLookupError(missing_required_lib(MISSING[0]))
        self._inventory_host = str((variables or {}).get("inventory_hostname"))
        search_path = (variables or {}).get("ansible_search_path") or []
        self._folders = search_folders([*plain(search_path), loader_of(self).get_basedir()])
        try:
            return self.answer(plain(terms), self._validated(plain(kwargs)))
        except KubeplanError as error:
            message = str(error)
        # Raised out here, or Ansible would print the message again as the cause.
        raise AnsibleLookupError(message)

    def answer(self, terms: list[Any], options: Json) -> list[Any]:
        raise NotImplementedError

    def read(self, src: str) -> list[Document]:
        sources = load_src(src, self._folders, loader_of(self), os.environ)
        errors: list[KubeplanError] = []
        documents = read_documents(sources, errors)
        if errors:
            raise combine(errors)
        return documents

    @contextmanager
    def catalog(self, options: Json, documents: list[Document]) -> Iterator[Catalog]:
        """The kinds of `src` if it is set, else the cluster's, with those of any CRDs among `documents`."""
        if options["src"] is not None:
            defined = [document for src in listed_paths(options["src"], "src").values() for document in self.read(src)]
            if Catalog(None, defined).is_empty():
                raise KubeplanError("src holds no CustomResourceDefinition. Name the files that define the kinds.")
            yield Catalog(None, defined + documents)
            return
        with self.connect(options) as cluster:
            planned = [Document(crd, Origin("an earlier task")) for crd in cluster.planned_crds()]
            yield Catalog(cluster, planned + documents)

    @contextmanager
    def connect(self, options: Json) -> Iterator[PlannedCluster]:
        """Under --check, the cluster as the run's earlier tasks would have left it."""
        previewed = bool(command_line().get("check")) and not is_real_task()
        run = Run(
            os.environ, previewed, whole_run_previewed=previewed, memory=MemoryStore(self._inventory_host, None).open()
        )
        with run.connect(with_connection_files(options, self._folders, loader_of(self))) as cluster:
            yield cluster
            for warning in cluster.settings.warnings:
                Display().warning(warning)

    def _validated(self, arguments: Json) -> Json:
        spec = {**CONNECTION_SPEC, "src": {"type": "raw"}, **self.own_options}
        known = [name for option, details in spec.items() for name in (option, *details.get("aliases", ()))]
        for name in arguments:
            if name not in known:
                raise KubeplanError(f"unknown option {name}.{did_you_mean(name, known)}")
        outcome = ArgumentSpecValidator(spec).validate({name: v for name, v in arguments.items() if v is not None})
        if outcome.error_messages:
            raise KubeplanError(without_values(outcome.errors.msg))
        return outcome.validated_parameters


def kinds_in(terms: list[Any]) -> list[str]:
    kinds = [kind for term in terms for kind in (term if isinstance(term, list) else [term])]
    if not (terms and all(isinstance(kind, str) and kind for kind in kinds)):
        raise KubeplanError("Name one or more kinds, such as Deployment or certificates.cert-manager.io.")
    return kinds
