"""Builds a kustomization, whose files may be vaulted or SOPS-encrypted."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any

from .._core.errors import KubeplanError
from .._core.paths import ANY, Path, printable
from .._core.sensitive import MASK, Secrets
from .._core.stand_ins import Trace, field_name, parts_of, traces, traces_beyond
from .._core.values import dig
from .._manifests.documents import SourceText, read_documents
from .._manifests.files import KUSTOMIZATION_NAMES
from .._manifests.reader import decode
from .kustomize_tree import Tree, documents_in
from .mirror import mirror
from .programs import Finished, find_program, run_program
from .texts import TracedText

# Where kustomize's errors quote their input.
_QUOTES = re.compile(
    r"(?<=with config: )`.*`(?=:)|(?<=\[patch: ).*|(?<=literal sources )\[.*\]|(?<=invalid literal source ).*(?=, exp)"
    r"|(?<=: line )\[.*|(?<=node contents:).*|(?<=unknown anchor )'.*?'|(?<=in object )\{.*\}|(?<=://)[^/\s]+(?=@)",
    re.S,
)
_ASKS_FOR_HELM = "must specify --enable-helm"
_MEMORY_FOLDER = "/dev/shm"


def build(folder: str, environ: Mapping[str, str], read: Callable[[str], bytes]) -> list[SourceText]:
    """The output, and then any file of the input that is blank. `read` decrypts a vaulted file."""
    shown = printable(folder)
    if not any(os.path.lexists(os.path.join(folder, name)) for name in KUSTOMIZATION_NAMES):
        raise KubeplanError(f"kustomize: {shown} is no folder with a kustomization.yaml. Give plain manifests as src.")
    program = find_program(["kustomize", "kubectl"], environ, f"build {shown}")
    tree = Tree(folder, environ, read)
    builder = _Builder(program, tree, environ)
    done = builder.run_with_all_it_needs()
    if done.status:
        said = _scrubbed(tree, re.sub(r"(?m)^# Warning: .*", "", done.stderr))
        raise KubeplanError(f"kustomize: {shown} cannot be built: {done._replace(stderr=said).complaint()}")
    text = decode(shown, done.stdout) or "# no objects"
    built = TracedText(f"{folder} (built)", text)
    if tree.secret_values:
        documents = documents_in(text)
        built.sensitive, built.traces = _copies(tree, documents)
        built.traces += builder.transformed_secrets(documents) if tree.transforms_values else []
    return [built, *(SourceText(file, "") for file in tree.blank)]


class _Builder:
    def __init__(self, program: str, tree: Tree, environ: Mapping[str, str]) -> None:
        self._command = [program, "kustomize" if os.path.basename(program) == "kubectl" else "build"]
        self._tree = tree
        self._environ = environ
        self._missing: list[str] = []

    def run_with_all_it_needs(self) -> Finished:
        """A remote base may have charts, and a plugin may read a file that no known key names."""
        while (done := self._run(self._tree.files)).status:
            if _ASKS_FOR_HELM in done.stderr and not self._tree.has_charts:
                self._tree.has_charts = True
            elif not [path for path in self._missing if self._tree.add_file(path)]:
                break
        return done

    def transformed_secrets(self, documents: list[Any]) -> list[Trace]:
        done = self._run(self._tree.with_stand_ins())
        if done.status:
            return traces_beyond(documents, self._tree.public_text())
        return traces(documents, documents_in(done.stdout.decode(errors="replace")))

    def _run(self, files: Mapping[str, bytes]) -> Finished:
        tree, environ, flags, top = self._tree, dict(self._environ), [], ""
        with ExitStack() as stack:
            if tree.has_charts:
                helm = find_program(["helm"], environ, f"render the helmCharts of {printable(tree.root)}")
                flags = ["--enable-helm", f"--helm-command={helm}"]
                environ["KUBECONFIG"] = os.devnull
            if tree.has_charts and tree.decrypted and os.access(_MEMORY_FOLDER, os.W_OK):
                # kustomize hands a chart's values to helm in a temporary file.
                scratch = tempfile.TemporaryDirectory(prefix="kubeplan-", dir=_MEMORY_FOLDER)
                environ["TMPDIR"] = stack.enter_context(scratch)
            # It also downloads charts into the kustomization's folder, which a preview must not change.
            if tree.decrypted or tree.has_charts:
                top = stack.enter_context(mirror(files, tree.decrypted, tree.links))
            done = run_program([*self._command, *flags, top + tree.root], environ)
        self._missing = re.findall(rf"{re.escape(top)}(/[^:'\"\n]+): no such file", done.stderr) if top else []
        return done._replace(stderr=done.stderr.replace(top, ""))


def without_quoted_input(complaint: str) -> str:
    return _QUOTES.sub("...", complaint)


def _known_secrets(tree: Tree) -> Secrets:
    secrets = Secrets()
    secrets.learn([value for _key, value in tree.secret_values])
    secrets.follow(part for key, value in tree.secret_values for part in parts_of(value, key) if part.role == "value")
    secrets.follow(tree.secret_lines)
    return secrets


def _scrubbed(tree: Tree, message: str) -> str:
    secrets = _known_secrets(tree)
    texts = (SourceText(path, data.decode(errors="replace")) for path, data in tree.files.items())
    for document in read_documents(texts, []):
        secrets.learn_from(document.body)
    return secrets.scrub(without_quoted_input(message))


def _copies(tree: Tree, documents: list[Any]) -> tuple[list[list[Path]], list[Trace]]:
    """Where encrypted values ended up as they are: each document's fields, and the lines of longer texts."""
    texts = _known_secrets(tree).texts
    texts.add_public(str(dig(document, "metadata", key)) for document in documents for key in ("name", "namespace"))
    whole_files = {str(value) for key, value in tree.secret_values if not key}
    lines: list[Trace] = []

    def places(value: Any, path: Path, name: str) -> Iterator[Path]:
        if isinstance(value, dict):
            for key, item in value.items():
                yield from places(item, (*path, key), field_name(value, key))
        elif isinstance(value, list):
            yield from (place for item in value for place in places(item, (*path, ANY), name))
        elif value in whole_files or (path[:1] == ("binaryData",) and tree.has_binary_secret):
            yield path
        else:
            yield from copy_in(value, path, texts.shown(name, value))

    def copy_in(value: Any, path: Path, shown: str | None) -> Iterator[Path]:
        if shown == MASK:
            yield path
        elif shown:
            pairs = zip(map(str.strip, value.split("\n")), map(str.strip, shown.split("\n")))
            lines.extend(Trace(line, "line", start.removesuffix(MASK)) for line, start in pairs if line != start)

    return [list(dict.fromkeys(places(document, (), ""))) for document in documents], lines
