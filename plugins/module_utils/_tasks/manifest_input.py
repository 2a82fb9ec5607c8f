"""k8s_managed's input: the sources that its options name."""

from __future__ import annotations

import os

from .._core.values import Json
from .._manifests.documents import Document, Origin
from .._model.options import Options
from .._pipeline.run import Run
from .._sources import sops
from .._sources.files import Files, Machine, file_options, needs_only_names
from .._sources.source import Input, read_all
from .._sources.texts import Definition, Texts
from .managed_options import has_input


def read_input(params: Json, run: Run, options: Options) -> Input:
    """`params["_input"]` is what the controller read. The files that it did not are on the host where this runs."""
    definition, sent = params["resource_definition"], params.get("_input") or {}
    if options.input.kind and (definition == {} or not (has_input(params) or options.deletion.delete_all)):
        found = Input((Document({}, Origin()),))
    else:
        on_host = {name: path for name, path in file_options(params).items() if name not in sent.get("options", ())}
        host = Machine([os.getcwd()], run.environ, needs_only_names(params))
        found = read_all([Definition(definition), Texts.from_json(sent), Files(host, on_host)])
    if needs_only_names(params):
        return found
    patches = [Document({name: params[name]}, Origin(name)) for name in ("set", "json_patch") if params[name]]
    return found._replace(errors=(*found.errors, *filter(None, map(sops.refusal, (*found.documents, *patches)))))
