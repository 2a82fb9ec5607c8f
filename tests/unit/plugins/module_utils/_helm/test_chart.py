"""A chart is read as helm reads it."""

import subprocess

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._core.errors import KubeplanError
from ansible_collections.kubeplan.core.plugins.module_utils._helm import chart
from support.charts import write_chart
from support.programs import helm_folder

PATHS = ["a.txt", "b.md", "docs/a.txt", "docs/deep/a.txt", "other/docs", "templates/.hidden", "templates/a.txt"]


@pytest.mark.parametrize(
    "rules",
    ["", "*.txt", "/*.txt", "docs/", "docs", "docs/*.txt", "[^a].*", "# a.txt\r\n b.md \r\n", "\ufeffa.txt", "!*.*"],
)
def test_helmignore_leaves_out_what_helm_does(tmp_path, rules):
    folder = write_chart(tmp_path / "shop", files=dict.fromkeys(PATHS, "text") | {".helmignore": rules})
    subprocess.run([helm_folder() / "helm", "package", folder, "-d", tmp_path], check=True, capture_output=True)

    assert set(chart.read_chart(str(folder)).files) == set(chart.read_chart(str(tmp_path / "shop-1.0.0.tgz")).files)


def test_a_packed_subchart_is_seen_by_its_content(tmp_path):
    inner = chart.read_chart(str(write_chart(tmp_path / "db", files={"crds/a.yaml": "", "crds/README.md": ""})))
    outer = [
        chart.read_chart(str(write_chart(tmp_path / "shop", files={"charts/db.tgz": inner.packed(compression)})))
        for compression in (0, 9)
    ]

    assert outer[0].digest == outer[1].digest
    assert outer[0].crd_files == ["charts/db/crds/a.yaml"]


def test_a_loop_of_links_and_too_much_are_refused(tmp_path, monkeypatch):
    folder = write_chart(tmp_path / "shop", files={"large": "x" * 2000})
    (folder / "loop").symlink_to(folder)
    with pytest.raises(KubeplanError, match="a link leads back"):
        chart.read_chart(str(folder))

    monkeypatch.setattr(chart, "MAX_CHART_BYTES", 1000)
    with pytest.raises(KubeplanError, match="larger than Helm's limit"):
        chart.read_chart(str(folder))
