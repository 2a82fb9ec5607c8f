import json
from dataclasses import replace

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import Ref
from ansible_collections.kubeplan.core.plugins.module_utils._export.destination import RECORD, Destination, File

MANIFEST = File("manifests/a/one.yaml", "one\n", Ref("", "ConfigMap", "a", "one"))
SECRET = File("manifests/a/db.yaml", "hunter2\n", Ref("", "Secret", "a", "db"), private=True)
SITE = File("site.yml", "play\n")
SEALED = "a: ENC[AES256_GCM,data:AA==,type:str]\n"
VAULTED = "$ANSIBLE_VAULT;1.1;AES256\n"


def export(folder, *files, force=False):
    destination = Destination(folder, force)
    for file in files:
        destination.put(file)
    destination.remove_gone(lambda ref, _selectors: ref not in [file.ref for file in files])
    destination.changes.carry_out()
    return destination.changes


@pytest.mark.parametrize(
    ("file", "exported_before", "found"),
    [
        pytest.param(MANIFEST, True, "edited\n", id="an edited manifest"),
        pytest.param(SECRET, True, "hunter3\n", id="an edited Secret"),
        pytest.param(SECRET, True, SEALED, id="a Secret in SOPS"),
        pytest.param(MANIFEST, False, "mine\n", id="someone else's file"),
        pytest.param(SITE, True, "edited\n", id="an edited playbook"),
        pytest.param(SECRET, True, VAULTED, id="an encrypted Secret"),
    ],
)
def test_what_only_force_overwrites(tmp_path, file, exported_before, found):
    export(tmp_path, *[file] * exported_before)
    path = tmp_path / file.path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(found)
    assert export(tmp_path, file).warnings
    assert export(tmp_path).removed == []
    assert path.read_text() == found
    export(tmp_path, file, force=True)
    assert path.read_text().startswith(file.text)


@pytest.mark.parametrize("file", [MANIFEST, SECRET])
@pytest.mark.parametrize(("start", "line_end"), [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n")])
def test_a_file_that_nobody_edited_follows_the_cluster(tmp_path, file, start, line_end):
    path = tmp_path / file.path
    export(tmp_path, file)
    path.write_bytes(start + path.read_bytes().replace(b"\n", line_end))

    assert not export(tmp_path, file).record_changed
    assert export(tmp_path, replace(file, text="new\n")).warnings == []
    assert path.read_text().startswith("new\n")
    assert export(tmp_path).removed == [file.path]


def test_an_interrupted_export_is_finished_by_the_next(tmp_path):
    export(tmp_path, MANIFEST)
    changed, blocked = replace(MANIFEST, text="new\n"), File("later/one.yaml", "a\n", Ref("", "ConfigMap", "b", "one"))
    destination = Destination(tmp_path, force=False)
    destination.put(changed)
    destination.put(blocked)
    (tmp_path / "later").touch()
    with pytest.raises(KubeplanError):
        destination.changes.carry_out()
    (tmp_path / "later").unlink()

    assert export(tmp_path, changed, blocked).updated == [changed]


@pytest.mark.parametrize(("found", "overwritten"), [("old\n", True), (SEALED, False), (VAULTED, False)])
def test_a_secret_without_a_checksum_is_kept_if_it_is_encrypted(tmp_path, found, overwritten):
    export(tmp_path, SECRET)
    (tmp_path / RECORD).write_text(json.dumps({SECRET.path: {"object": SECRET.ref}}))
    (tmp_path / SECRET.path).write_text(found)

    assert bool(export(tmp_path, SECRET).updated) == overwritten


def test_a_file_in_an_earlier_spelling_stays_and_is_still_the_exports_own(tmp_path):
    export(tmp_path, replace(MANIFEST, text="a: 'on'\n"))
    changes = export(tmp_path, replace(MANIFEST, text='---\na: "on"\n'))
    assert (changes.updated, changes.record_changed, changes.warnings) == ([], False, [])
    assert export(tmp_path).removed == [MANIFEST.path]


@pytest.mark.parametrize(
    ("found", "is_same"),
    [
        pytest.param(b"a: '1' # mine\n", True, id="a comment"),
        pytest.param(b"a: 1\n", False, id="another type"),
        pytest.param(b"a: [\n", False, id="no YAML"),
        pytest.param(b"a: \xff\n", False, id="no UTF-8"),
        pytest.param(b"", False, id="emptied"),
    ],
)
def test_an_edit_draws_no_warning_while_the_file_says_the_same(tmp_path, found, is_same):
    file = replace(MANIFEST, text='a: "1"\n')
    export(tmp_path, file)
    (tmp_path / file.path).write_bytes(found)
    changes = export(tmp_path, file)
    assert (changes.updated, changes.record_changed, bool(changes.warnings)) == ([], False, not is_same)
    assert export(tmp_path).removed == []


def test_only_an_untouched_file_of_the_export_is_removed(tmp_path):
    gone = File("manifests/b/gone.yaml", "gone\n", Ref("", "ConfigMap", "b", "gone"))
    export(tmp_path, MANIFEST, SECRET, gone)
    (tmp_path / MANIFEST.path).write_text("edited\n")
    (tmp_path / SECRET.path).write_text(VAULTED)
    (tmp_path / "manifests/a/copy.yaml").write_text(gone.text)
    assert export(tmp_path).removed == [gone.path]
    assert sorted(path.name for path in (tmp_path / "manifests").rglob("*")) == [
        "a",
        "copy.yaml",
        "db.yaml",
        "one.yaml",
    ]


def test_a_secret_is_private_and_leaves_no_hash(tmp_path):
    path = tmp_path / SECRET.path
    export(tmp_path, SECRET)
    assert "sha256" not in (tmp_path / RECORD).read_text()
    assert path.stat().st_mode & 0o777 == 0o600
    path.write_text(commented := f"# Mine.\n{path.read_text()}")
    path.chmod(0o644)
    assert export(tmp_path, SECRET).updated
    assert path.read_text() == commented
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_link_inside_the_folder_is_not_followed(tmp_path):
    for name in ("dest", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "dest/manifests").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(KubeplanError, match="symbolic link"):
        export(tmp_path / "dest", MANIFEST)
    assert not list((tmp_path / "elsewhere").iterdir())


@pytest.mark.parametrize("record", ["<<<<<<<", "[]", '{"../a": {}}', '{"/a": {}}', '{"a": {"object": 1}}'])
def test_a_damaged_record_is_refused(tmp_path, record):
    (tmp_path / RECORD).write_text(record)
    with pytest.raises(KubeplanError, match="is damaged"):
        export(tmp_path, MANIFEST)
