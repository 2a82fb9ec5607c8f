"""Gathers k8s_managed's input from its sources."""

from __future__ import annotations

import os

from .._core.errors import KubeplanError
from .._core.values import Json
from .._manifests.documents import Document, Origin, SourceText, inline_documents, read_documents
from .._manifests.files import find_files, not_found, read_file
from .._manifests.reader import decode
from .._model.options import Options
from .._sources.source import Input
from .managed_options import has_input
from .run import Run


def read_input(params: Json, run: Run, options: Options) -> Input:
    definition = params["resource_definition"]
    if options.kind and (definition == {} or not (has_input(params) or options.delete_all)):
        return Input((Document({}, Origin()),))
    sources, errors = list(run.sources), list(run.source_errors)
    # What the controller left in `src` is on the host where the task runs.
    for src in params["src"] or ():
        try:
            files = find_files(src, [os.getcwd()])
            if not files:
                raise not_found(src, [os.getcwd()])
            sources += [SourceText(file, decode(file, read_file(file))) for file in files]
        except KubeplanError as error:
            errors.append(error)
    documents = inline_documents(definition, errors) + read_documents(sources, errors)
    return Input(tuple(documents), tuple(errors))
