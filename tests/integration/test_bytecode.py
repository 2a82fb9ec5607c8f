"""A run keeps the collection's bytecode where it may, and a later one uses it."""

import compileall

import pytest

from support.checkout import install_copy
from support.playbooks import Playbooks, info, managed
from support.samples import config_map

# Ansible's loader reads these itself: the first two are what replaces it.
ALWAYS_COMPILED = {"_before_fork.py", "_warm_start.py", "__init__.py"}
# Python reports each call of `compile` to an audit hook.
LISTENER = """
import sys
sys.addaudithook(lambda event, args: event == "compile" and print(args[1], file=open({log!r}, "a"), flush=True))
"""


class Installed:
    def __init__(self, shop, folder):
        self.plugins = install_copy(folder / "collections") / "plugins"
        self._ansible = Playbooks(shop.plane, folder / "project", [folder / "collections"])
        self._log = folder / "compiled.txt"
        self._listener = self._ansible.write("listener/sitecustomize.py", LISTENER.format(log=str(self._log)))

    def compiled_by(self, task, may_write=True):
        """The private modules that a run of the task compiles."""
        self._log.write_text("")
        env = {"PYTHONPATH": str(self._listener.parent), "PYTHONDONTWRITEBYTECODE": "" if may_write else "1"}
        # The keeper would compile some at the same time.
        self._ansible.play([task], env={**env, "KUBEPLAN_KEEP_CONNECTIONS": "false"})
        paths = [line for line in self._log.read_text().splitlines() if line.startswith(str(self.plugins))]
        return {path.rpartition("/")[2] for path in paths if "_utils/" in path} - ALWAYS_COMPILED


@pytest.fixture
def installed(shop, tmp_path):
    return Installed(shop, tmp_path)


@pytest.mark.parametrize("plugin", ["managed", "info", "export"])
def test_only_the_first_run_compiles(installed, shop, plugin):
    task = {
        "managed": managed("write", definition=config_map(), namespace=shop.namespace),
        "info": info("read", kind="ConfigMap", namespace=shop.namespace),
        "export": {"kubeplan.core.k8s_export": {"namespaces": [shop.namespace], "dest": "out"}},
    }[plugin]

    assert "engine.py" in installed.compiled_by(task)
    # No task here imports it, so the second process has compiled it.
    assert list((installed.plugins / "module_utils" / "_pods").rglob("draining.*.pyc"))
    assert installed.compiled_by(task) == set()


def test_a_file_that_has_changed_is_compiled_again(installed, shop):
    task = info("read", kind="ConfigMap", namespace=shop.namespace)
    installed.compiled_by(task)
    with (installed.plugins / "plugin_utils" / "_actions" / "engine.py").open("a") as file:
        file.write("# A newer release.\n")

    assert installed.compiled_by(task) == {"engine.py"}


def test_compiling_beforehand_serves_a_run_that_may_not_write(installed, shop):
    task = managed("write", definition=config_map(), namespace=shop.namespace)
    assert {"engine.py", "transport.py"} <= installed.compiled_by(task, may_write=False)
    assert not list(installed.plugins.rglob("*.pyc"))

    assert compileall.compile_dir(installed.plugins, quiet=1)

    assert installed.compiled_by(task, may_write=False) == set()
