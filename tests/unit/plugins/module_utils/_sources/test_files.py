"""What cannot be read is an error, and what holds nothing is told: neither passes for an input with fewer objects."""

import base64
import json
import os

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._sources.files import Files, Machine, listed_paths
from ansible_collections.kubeplan.core.plugins.module_utils._sources.texts import Definition
from support.samples import config_map, secret

NOBODY = 65534


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "app/web").mkdir(parents=True)
    (tmp_path / "app/web/a.json").write_text(json.dumps(config_map()))
    tmp_path.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def read(src):
    return Files(Machine(["files", "."], {}), listed_paths(src, "src")).read()


@pytest.mark.parametrize(
    ("link", "src"),
    [
        *(("app/base", src) for src in ("app", "app/*", "app/*/*.json", "app/**/*.json", "app/base")),
        ("app/b.yaml", "app"),
        ("files/app", "app"),
    ],
)
def test_a_broken_link_is_an_error(folder, link, src):
    (folder / link).parent.mkdir(exist_ok=True)
    (folder / link).symlink_to("gone")

    assert f"{link}: a broken link" in str(read(src).errors[0])


@pytest.mark.parametrize("src", ["app", "app/**/*.json"])
@pytest.mark.parametrize("mode", [0o000, 0o444], ids=["unlisted", "listed only"])
def test_an_unreadable_folder_is_an_error(folder, src, mode):
    (folder / "app/db/deep").mkdir(parents=True)
    (folder / "app/db").chmod(mode)
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        errors = read(src).errors
    finally:
        os.seteuid(user)
        (folder / "app/db").chmod(0o755)

    assert "app/db" in str(errors[0])
    assert "Permission denied" in str(errors[0])


@pytest.mark.parametrize(
    ("value", "is_shown"),
    [
        ("missing.yaml", True),
        ("app/*.yml", True),
        ("app/wbe", True),
        ("hunter2", False),
        (json.dumps(secret(file="a.json")), False),
        (base64.b64encode(b"\xff\xff\xffpassword").decode(), False),
        ("password: a.yaml", False),
        ("x" * 5000, False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_entry_that_matches_nothing_is_quoted_only_if_it_is_a_path(folder, value, is_shown):
    (error,) = read(["app", value]).errors

    assert str(error).startswith("src[1]: could not find")
    assert (value in str(error)) == is_shown


@pytest.mark.parametrize("value", ["", " ", None, {"password": "hunter2"}, "a: b\npassword: hunter2", "hunter2\0"])
def test_an_entry_that_is_no_path_is_refused_by_its_place(value):
    with pytest.raises(KubeplanError, match=r"src\[1\]") as refusal:
        listed_paths(["app", value], "src")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "is_blank"),
    [("", True), (" \r\n", True), ("\ufeff", True), ("---\n---\n", True), ("# retired\n", False), ("[]", False)],
)
def test_blank_text_is_told_from_text_that_says_none(folder, text, is_blank):
    (folder / "app/b.yaml").write_text(text, encoding="utf-8")

    assert read("app").blank == (("app/b.yaml",) if is_blank else ())
    assert Definition([config_map(), text]).read().blank == (("definition[1]",) if is_blank else ())
