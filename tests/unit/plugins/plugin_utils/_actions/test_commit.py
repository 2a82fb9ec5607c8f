import subprocess

import pytest

from ansible_collections.kubeplan.core.plugins.plugin_utils._actions.commit import commit_of
from support.checkout import CHECKOUT


@pytest.fixture
def project(tmp_path):
    """A repository's folder and its commit."""
    git = ["git", "-C", tmp_path, "-c", "user.name=ci", "-c", "user.email=ci@example.com"]
    subprocess.run([*git, "init", "--quiet"], check=True)
    subprocess.run([*git, "commit", "--quiet", "--allow-empty", "--message=Start"], check=True)
    return str(tmp_path), subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


@pytest.mark.parametrize(
    ("environ", "expected"),
    [
        ({"KUBEPLAN_COMMIT": "ours", "PROJECT_REVISION": "awx"}, "ours"),
        ({"KUBEPLAN_COMMIT": " ", "PROJECT_REVISION": "awx", "GITHUB_SHA": "ci"}, "awx"),
        ({"CI_COMMIT_SHA": "two\nlines"}, "two\\nlines"),
        ({}, ""),
    ],
)
def test_a_variable_names_the_commit(environ, expected, tmp_path):
    assert commit_of(environ, [str(tmp_path)]) == expected


def test_git_is_asked_about_the_users_folder_and_never_about_the_collections(project, monkeypatch):
    folder, commit = project
    shipped = str(CHECKOUT / "playbooks")

    assert commit_of({}, [folder]) == commit_of({}, [folder, shipped]) == commit
    monkeypatch.chdir(folder)
    assert commit_of({}, [shipped]) == commit
