"""A lock file as git, editors and people leave it."""

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._manifests.reader import decode
from ansible_collections.kubeplan.core.plugins.module_utils._stack.lock_file import (
    Locked,
    Wanted,
    lock_text,
    parse_locks,
)

LOCKS = {
    "shop": Locked(Wanted("shop", "https://charts.example.com", "1.10"), "1.10", "sha256:" + "a" * 64),
    "1": Locked(Wanted("oci://registry.example.com/no", "", ">=1 <2"), "1.2.3+b", "sha256:" + "0" * 64),
}
TEXT = lock_text(LOCKS)


@pytest.mark.parametrize(
    "data",
    [TEXT.encode(), TEXT.replace("\n", "\r\n").encode("utf-8-sig"), TEXT.encode("utf-16"), TEXT.rstrip().encode()],
    ids=["as written", "windows", "utf-16", "no last newline"],
)
def test_it_is_read_back(data):
    assert parse_locks("a.lock", decode("a.lock", data)) == LOCKS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (TEXT[:-10], "shop lacks"),
        (TEXT.replace("version: 1\n", "version: 2\n"), "later version"),
        (TEXT.replace('    version: "1.10"', "    version: 1.10"), "shop lacks"),
        (f"<<<<<<< HEAD\n{TEXT}=======\n{TEXT}>>>>>>> theirs\n", "cannot be read"),
        (TEXT + TEXT[TEXT.index("  shop:") :], "cannot be read"),
        (TEXT + TEXT, "is no lock file"),
        ("- a list\n", "is no lock file"),
    ],
    ids=["cut short", "newer", "unquoted", "merge conflict", "unit twice", "file twice", "another file"],
)
def test_damage_is_named(text, words):
    with pytest.raises(KubeplanError, match=words) as raised:
        parse_locks("a.lock", text)
    assert "a.lock" in str(raised.value)
