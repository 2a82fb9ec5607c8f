---
major_changes:
  - >-
    Under ``--check``, whatever reads the cluster sees it as the playbook's earlier tasks would have left it.
    That holds for the info modules, the lookups, selectors and a chart's ``lookup``, and for Secrets and releases too.
    A ``wait`` or an ``until`` loop that only the real run could satisfy ends at once, with ``deferred`` in its result.
minor_changes:
  - Each change to a release or a bundle records the cluster's user, the commit and the plan id. ``helm history`` shows them.
breaking_changes:
  - >-
    k8s_info, helm_info and the lookups - under ``--check`` they now return planned objects too.
    To read the cluster as it is, give the task ``check_mode: false``.
  - >-
    expect_report - a report of the first release, which has no ``plan_ids``, no longer approves a run.
    Preview again with this version. Plan ids differ between versions, so do that for any report that awaits its run.
  - >-
    helm_managed - a revision's description now ends in its origin, as in ``Upgrade complete (by ci, commit 4f2a9c1, plan ...)``.
    A script that compares the whole description should compare its start.
