"""Fixtures for every test, and the guard that keeps tests away from the developer's own clusters."""

import os
from pathlib import Path

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._apply import lock
from ansible_collections.kubeplan.core.plugins.module_utils._cluster.transport import Transport
from ansible_collections.kubeplan.core.plugins.module_utils._wire.kept import KEEPER
from support.binaries import TOOLS
from support.controlplane import ControlPlane
from support.in_memory import InMemoryCluster
from support.proxy import FaultProxy
from support.workshop import Workshop

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"
CLUSTER_VARIABLES = ("KUBECONFIG", "K8S_AUTH_", "KUBERNETES_SERVICE_")


def pytest_configure():
    # A fixture would be too late: the kubernetes client reads KUBECONFIG when it is imported.
    for name in [name for name in os.environ if name.startswith(CLUSTER_VARIABLES)]:
        del os.environ[name]


@pytest.fixture(scope="session", autouse=True)
def _private_home(tmp_path_factory):
    """Hide ~/.kube from tests, from fixtures of any scope, and from the programs that they start."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("KUBEPLAN_CACHE_DIR", str(home / "kubeplan-cache"))
        patch.setenv("KUBEPLAN_TOOLS_DIR", str(TOOLS))
        yield


@pytest.fixture(autouse=True)
def _private_cache(tmp_path_factory, monkeypatch):
    """Start each test with a cold cache, so that request counts do not depend on the order of tests."""
    monkeypatch.setenv("KUBEPLAN_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def plane(tmp_path_factory):
    """The control plane that a worker's tests share. Each test keeps to names of its own."""
    with ControlPlane(tmp_path_factory.mktemp("plane")) as running:
        yield running


@pytest.fixture
def empty_plane(tmp_path_factory):
    """A control plane for one test, which may change or break anything in it."""
    with ControlPlane(tmp_path_factory.mktemp("empty-plane")) as running:
        yield running


@pytest.fixture(scope="session")
def corpus():
    """The release manifests of real projects, which are too large to keep in the repository."""
    if not CORPUS.is_dir():
        pytest.skip(f"needs the corpus of release manifests in {CORPUS}")
    return CORPUS


@pytest.fixture
def shop(plane):
    """A namespace of its own on the shared control plane, with the engine at hand."""
    return Workshop(plane)


@pytest.fixture
def model(tmp_path, monkeypatch):
    """As `shop`, on a cluster that is held in memory."""
    cluster = InMemoryCluster(tmp_path)
    monkeypatch.setattr(Transport, "_send", cluster.send)
    return Workshop(cluster)


@pytest.fixture
def gate(shop):
    """A proxy through which the engine of `shop` then reaches the server."""
    with FaultProxy(shop.plane) as running:
        shop.environ["KUBECONFIG"] = str(running.kubeconfig())
        yield running


@pytest.fixture
def _brief_locks(monkeypatch):
    """A lock that a run left behind lapses in a moment."""
    monkeypatch.setattr(lock, "LAPSE_SECONDS", 0.3)


@pytest.fixture
def keeper():
    """The keeper, which the engine in this process then uses as it does under Ansible."""
    KEEPER.start()
    yield KEEPER
    KEEPER.stop()


@pytest.fixture(params=["own connections", "kept connections"])
def _either_way(request):
    if request.param == "kept connections":
        request.getfixturevalue("keeper")
