"""The collection as users get it: installed from a tarball or a git URL, away from the checkout."""

import os
import shutil
import subprocess
import tarfile

import pytest

from support.playbooks import BIN, CHECKOUT, Playbooks
from support.samples import config_map


def run(*words, cwd):
    # Through PYTHONPATH, ansible-galaxy would find the checkout and call the collection installed.
    environ = {k: value for k, value in os.environ.items() if not k.startswith(("ANSIBLE_", "GIT_", "PYTHONPATH"))}
    done = subprocess.run(words, cwd=cwd, env=environ, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()


def tarball(folder):
    run(BIN / "ansible-galaxy", "collection", "build", "--output-path", folder, cwd=CHECKOUT)
    (path,) = folder.glob("*.tar.gz")
    assert path.stat().st_size < 1_000_000
    with tarfile.open(path) as archive:
        assert {name.split("/")[0] for name in archive.getnames()} == {
            *("CHANGELOG.md", "FILES.json", "LICENSE", "MANIFEST.json", "README.md", "requirements.txt"),
            *("changelogs", "docs", "examples", "meta", "playbooks", "plugins", "roles"),
        }
    return path


def git_url(folder):
    repository = folder / "repository"
    shutil.copytree(CHECKOUT, repository, ignore=shutil.ignore_patterns(".*", "__pycache__", "venv"))
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], [*author, "commit", "--message", "All"]):
        run("git", *words, cwd=repository)
    return f"git+file://{repository}"


@pytest.mark.parametrize("source", [tarball, git_url])
def test_an_installed_copy_does_the_main_job(source, shop, tmp_path):
    installed = tmp_path / "collections"
    run(BIN / "ansible-galaxy", "collection", "install", source(tmp_path), "-p", installed, cwd=tmp_path)
    ansible = Playbooks(shop.plane, tmp_path / "project", [installed])
    ansible.write("manifests/settings.yml", config_map(colour="green"))
    played = ansible.run("kubeplan.core.apply", "-e", f"src=manifests namespace={shop.namespace}", "--diff", "-v")
    assert "+ data.colour: green" in played.text
    assert shop.get(config_map())["data"] == {"colour": "green"}
