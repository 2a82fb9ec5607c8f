"""The same stories go through Helm 3, Helm 4 and the collection, and the clusters must agree.

KUBEPLAN_HELM_STORIES=20 tells that many generated stories, and the example of each allowed difference.
"""

import os
from pathlib import Path

import pytest

from support.chart_stories import story
from support.differential import mismatches
from support.helm_differences import DIFFERENCES, as_table

STORIES = int(os.environ.get("KUBEPLAN_HELM_STORIES") or 0)
SEEDS = range(STORIES) if STORIES else [2, 3]


def unexplained(found):
    return [each for each in found if not any(difference.explains(each) for difference in DIFFERENCES)]


def described(found):
    story_so_far = [(move.verb, move.fails, move.atomic, move.revision) for move in found.moves]
    return f"{found.subject}, after {story_so_far}\n  Helm: {found.helm}\n  ours: {found.ours}"


@pytest.mark.parametrize("seed", SEEDS)
def test_a_generated_story_leaves_what_helm_leaves(plane, tmp_path, seed):
    faults = unexplained(mismatches(plane, tmp_path, story(seed, length=6)))

    assert not len(faults), "\n".join(map(described, faults))


@pytest.mark.skipif(not STORIES, reason="set KUBEPLAN_HELM_STORIES")
@pytest.mark.parametrize("difference", DIFFERENCES, ids=lambda difference: difference.when)
def test_each_allowed_difference_is_real(plane, tmp_path, difference):
    found = list(mismatches(plane, tmp_path, difference.example))

    assert any(map(difference.explains, found))
    assert not list(map(described, unexplained(found)))


def test_the_docs_show_the_allowed_differences():
    assert as_table() in (Path(__file__).parents[2] / "docs" / "helm.md").read_text()
