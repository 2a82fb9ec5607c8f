---
minor_changes:
  - k8s_managed, k8s_info - ``wait_rules`` says when a kind is ready or has failed.
  - k8s_managed - ``compat=kubernetes.core`` puts back the defaults, results and wording of ``kubernetes.core.k8s``.
bugfixes:
  - A wait no longer passes on a broken or unanswered object of a well-known custom kind, such as a Gateway, a Prometheus
    or an Argo CD Application, nor on one of any kind that is not ``Synced``, not ``Available`` or ``Degraded``.
    Such a task can now time out; ``wait_rules`` overrides the rule.
  - A failure that an object reported before the task's write no longer ends the wait, as it did on reverting a
    failed rollout.
  - A wait sees changes through a proxy that buffers answers.
  - A failed wait no longer shows the events or Pods of an earlier object of the same name, such as a replaced Job.
