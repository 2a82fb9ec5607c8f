---
minor_changes:
  - A plan names its risks in ``plan.risks`` and starts with them, in the text and in the Markdown report. Changes that
    repeat over objects, and the bulk of a CRD's schema, are folded until ``-v``.
  - The options ``deny`` and ``allow`` refuse risks before any write.
  - The option ``expect_report``, or ``KUBEPLAN_EXPECT_REPORT``, holds a whole run to a reviewed JSON report.
  - The JSON report has ``risks`` and ``plan_ids``, counts ``helm_managed`` tasks and unreadable objects, and has the
    complete plan even where a task's result has a shortened one.
bugfixes:
  - A Markdown report that must be cut keeps its risks and uses all of its room.
  - The warnings of a task, the server's among them, reach both reports.
  - A result with thousands of changed fields or objects fits an AWX event.
  - The diff of a long text takes about linear time.
  - A task's ``hidden_fields`` masks the changes inside a keyed list that it covers.
