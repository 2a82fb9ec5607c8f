"""The defaults of Kubernetes 1.35 and later, on a 1.34 server with their feature gates on."""

import pytest
import yaml

from support.binaries import kubernetes_version
from support.controlplane import ControlPlane
from support.exporter import Exporter, label
from support.samples import obj, pod_template
from support.specimens import DATA

pytestmark = pytest.mark.skipif(not kubernetes_version().startswith("1.34."), reason="these gates are those of 1.34")

GATES = ("MaxUnavailableStatefulSet", "MutatingAdmissionPolicy", "DRADeviceTaints", "PodTopologyLabelsAdmission")
SAMPLES = yaml.safe_load((DATA / "newer_kinds.yaml").read_text())


class GatedPlane(ControlPlane):
    def _run(self, name, flags):
        gates = {
            "feature-gates": ",".join(f"{gate}=true" for gate in GATES),
            "runtime-config": "admissionregistration.k8s.io/v1beta1=true,resource.k8s.io/v1alpha3=true",
        }
        super()._run(name, {**flags, **gates} if name == "kube-apiserver" else flags)


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with GatedPlane(tmp_path_factory.mktemp("gated"), controllers=False) as running:
        yield running


@pytest.mark.parametrize("sample", SAMPLES, ids=label)
def test_a_newer_default_is_neither_exported_nor_drift(shop, tmp_path, sample):
    assert shop.create(sample)["spec"] != sample["spec"]
    exporter = Exporter(shop, tmp_path)
    exporter(kinds=[sample["kind"]])
    assert exporter.manifests() == {label(sample): sample}
    assert [change for change in shop.converge(definition=sample, adopt=True).changes if "spec" in change[1]] == []


def test_the_labels_that_a_pod_gets_from_its_node_are_neither_exported_nor_drift(shop, tmp_path):
    zone = {"topology.kubernetes.io/zone": "east-1"}
    pod = obj("v1", "Pod", "web", spec=pod_template("web")["spec"])
    shop.create(obj("v1", "ServiceAccount", "default"))
    shop.create(obj("v1", "Node", "one", {"labels": zone}))
    shop.run(definition=pod)
    url, binding = f"{shop.url(pod)}/binding", obj("v1", "Binding", "web", target={"kind": "Node", "name": "one"})
    assert shop.plane.request("POST", url, binding)[0] == 201
    assert shop.get(pod)["metadata"]["labels"] == zone
    exporter = Exporter(shop, tmp_path)
    exporter(kinds=["Pod"])
    assert exporter.manifests() == {"Pod web": pod}
    assert not shop.run(definition=pod)["changed"]
