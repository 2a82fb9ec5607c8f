"""Recognises SOPS-encrypted text, decrypts it in memory, and tells which values were encrypted."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from .._core.errors import KubeplanError
from .._core.paths import ANY, Path, format_path, printable, remove_all
from .._core.sensitive import IDENTITY_PATHS, MASK
from .._core.values import Json, canonical, clone, dig, without
from .._manifests.documents import Document
from .._manifests.reader import read_values, without_byte_order_marks
from .masks import MASK_AS_INPUT, mask_in
from .programs import find_program, run_program

MARK = "ENC[AES256_GCM,"
_CIPHERTEXT = re.compile(r"ENC\[AES256_GCM,data:[^,\s]*,iv:[^,\s]+,tag:[^,\s]+,type:\w+\]")
_DOTENV_MAC = re.compile(r"^sops_mac=ENC\[", re.M)
_INI_MAC = re.compile(r"^\[sops\]$.*^mac *= *ENC\[", re.M | re.S)
ASSIGNMENT = re.compile(r"^([^#;=\n]+?) *= *(.*)$", re.M)
_NO_KEY = 128


class Decrypted(NamedTuple):
    data: bytes
    # For each YAML or JSON document, where its encrypted values are. `[*]` stands for any list index.
    paths: tuple[tuple[Path, ...], ...]
    # The values that were encrypted, in plain, each with its key. What names a manifest is left out.
    named_values: tuple[tuple[str, Any], ...]

    @property
    def is_whole(self) -> bool:
        """Whether SOPS took the file as one value, as it does with a name of no known ending."""
        return [key for key, _value in self.named_values] == [""]

    @property
    def values(self) -> tuple[Any, ...]:
        return tuple(value for _key, value in self.named_values)

    @property
    def text(self) -> str:
        return self.data.decode(errors="replace")


def is_encrypted(text: str) -> bool:
    return MARK in text and _format(_clean(text)) is not None


def is_for_an_operator(manifest: Any) -> bool:
    """An operator decrypts this kind in the cluster, so its ciphertext is its real value."""
    return dig(manifest, "kind") == "SopsSecret" and dig(manifest, "sops") is not None


def needs_decrypting(text: str) -> bool:
    if not is_encrypted(text):
        return False
    is_structured = _format(text := _clean(text)) in ("yaml", "json")
    return not (is_structured and any(map(is_for_an_operator, read_values("", text))))


def decrypt(name: str, text: str, environ: Mapping[str, str]) -> Decrypted:
    """Opens a text that `is_encrypted`. Messages call it `name`."""
    text, shown = _clean(text), printable(name)
    form = _format(text) or "yaml"
    sealed = [without(d, "sops") if isinstance(d, dict) else d for d in _documents(shown, text, form)]
    # SOPS wraps a file of any other format in JSON, and only the file's name tells.
    if form == "json" and list(sealed[0]) == ["data"] and not name.lower().endswith(".json"):
        form = "binary" if isinstance(sealed[0]["data"], str) else form
    sops = find_program(["sops"], environ, f"decrypt the SOPS file {shown}")
    arguments = [sops, "--decrypt", "--input-type", form, "--output-type", form, "/dev/stdin"]
    done = run_program(arguments, environ, stdin=text.encode())
    if done.status == _NO_KEY:
        raise KubeplanError(
            f"{shown}: SOPS has no key that decrypts it. Give it one in the task's environment, such as "
            f"SOPS_AGE_KEY_FILE. sops said: {done.complaint()}"
        )
    if done.status:
        # sops quotes a value that someone typed in, and its MAC is a digest against which guesses can be tested.
        said = re.sub(r"Input string .*", "a value is not encrypted", done.complaint()).partition(". File has ")[0]
        raise KubeplanError(f"{shown}: SOPS cannot decrypt it. Change such a file only with sops. sops said: {said}")
    opened = Decrypted(done.stdout, (), ())
    if form == "binary":
        return opened._replace(named_values=(("", opened.text),))
    plain = _documents(shown, opened.text, form)
    paths = tuple(tuple(dict.fromkeys(_encrypted_paths(document, ()))) for document in sealed)
    values = tuple(value for pair in zip(sealed, plain) for value in _opened_values(*pair, ""))
    return Decrypted(done.stdout, paths if form in ("yaml", "json") else (), values)


def values_of(documents: Any) -> Iterator[tuple[str, Any]]:
    """The values of a file that was encrypted as a whole, as in `Decrypted.named_values`."""
    return _opened_values(_as_if_encrypted(documents), documents, "value")


def _as_if_encrypted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_if_encrypted(item) for key, item in value.items()}
    return list(map(_as_if_encrypted, value)) if isinstance(value, list) else MARK


def ciphertext_in(value: Any, path: Path = ()) -> Path | None:
    """The first place that holds a value as SOPS encrypts it, alone or within a text."""
    if isinstance(value, str):
        return path if MARK in value and _CIPHERTEXT.search(value) else None
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return next((found for key, item in members if (found := ciphertext_in(item, (*path, key))) is not None), None)


def refusal(document: Document) -> KubeplanError | None:
    """Why the document must not be written: it holds ciphertext or the mask, in the place of a real value."""
    body = document.body
    if is_for_an_operator(body):
        return None
    decoded: Json = {}
    for section in ("data" if body.get("kind") == "Secret" else "", "binaryData"):
        for key, value in body[section].items() if isinstance(body.get(section), dict) else ():
            with suppress(ValueError, TypeError):
                decoded.setdefault(section, {})[key] = base64.b64decode(value).decode()
    text = canonical([body, decoded])
    if MARK in text and (found := ciphertext_in(body) or ciphertext_in(decoded)):
        problem = (
            "holds SOPS ciphertext, which is never written to a cluster. To have it decrypted, give the whole file, "
            "with its sops section, as src or in a kustomization."
        )
    elif MASK in text and (found := mask_in(body) or mask_in(decoded)):
        problem = MASK_AS_INPUT
    else:
        return None
    return KubeplanError(f"{document.origin.where(found)}: {format_path(found)}: {problem}")


def _clean(text: str) -> str:
    """As SOPS wrote it, before an editor or a checkout on Windows did."""
    return without_byte_order_marks(text).replace("\r\n", "\n")


def _format(text: str) -> str | None:
    if _DOTENV_MAC.search(text):
        return "dotenv"
    if _INI_MAC.search(text):
        return "ini"
    try:
        documents = read_values("", text)
    except KubeplanError:
        return None
    if not any(str(dig(document, "sops", "mac")).startswith(MARK) for document in documents):
        return None
    try:
        json.loads(text)
    except ValueError:
        return "yaml"
    return "json"


def _documents(name: str, text: str, form: str) -> list[Any]:
    if form in ("yaml", "json"):
        return read_values(name, text)
    own = text.partition("\n[sops]\n")[0] if form == "ini" else text
    return [[{key: value} for key, value in ASSIGNMENT.findall(own) if not key.startswith("sops_")]]


def _encrypted_paths(value: Any, path: Path) -> Iterator[Path]:
    """A map that is encrypted throughout counts as one, which covers a key that has since left it."""
    if isinstance(value, (dict, list)) and not (path and _is_all_encrypted(value)):
        for key, item in value.items() if isinstance(value, dict) else ((ANY, item) for item in value):
            yield from _encrypted_paths(item, (*path, key))
    elif ciphertext_in(value) is not None:
        yield path


def _is_all_encrypted(value: Any) -> bool:
    if isinstance(value, (dict, list)):
        return all(map(_is_all_encrypted, value.values() if isinstance(value, dict) else value))
    # SOPS leaves empty values as they are.
    return value in (None, "") or str(value).startswith(MARK)


def _opened_values(sealed: Any, plain: Any, key: str) -> Iterator[tuple[str, Any]]:
    if isinstance(sealed, dict) and isinstance(plain, dict):
        if "apiVersion" in sealed and "kind" in sealed:
            sealed = clone(sealed)
            for path in IDENTITY_PATHS:
                remove_all(sealed, path)
        for name, item in sealed.items():
            yield from _opened_values(item, plain.get(name), name)
    elif isinstance(sealed, list) and isinstance(plain, list):
        # A comment in a list is stored as an item.
        for item, opened in zip((item for item in sealed if not str(item).endswith(",type:comment]")), plain):
            yield from _opened_values(item, opened, key)
    elif isinstance(sealed, str) and sealed.startswith(MARK):
        yield key, plain
