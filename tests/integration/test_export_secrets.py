"""An export writes a secret only if it is asked to, whatever kind of object holds it."""

from support.exporter import Exporter
from support.samples import config_map
from support.sealing import Repository

PASSWORD = "amber-Thicket-2290"


def test_an_object_with_a_secret_is_exported_as_a_secret_is(shop, tmp_path):
    repository, exporter = Repository(tmp_path), Exporter(shop, tmp_path / "export")
    shop.environ |= repository.environ
    shop.run(src=repository.write("settings.yaml", config_map(hook=PASSWORD), "^hook$"))

    assert "include_secrets" in str(exporter(kinds=["cm"])["skipped_objects"])
    assert repository.files_with(PASSWORD) == []

    exporter(kinds=["cm"], include_secrets=True)
    (file,) = repository.files_with(PASSWORD)
    assert file.stat().st_mode & 0o777 == 0o600
    assert "kubeplan.core/sensitive" not in file.read_text()
