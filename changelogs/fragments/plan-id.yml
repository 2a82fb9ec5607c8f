---
bugfixes:
  - A controller's write to the status of a workload or a custom resource no longer changes the id of a plan that
    changes ``sensitive_fields`` in its ``spec``. Preview such a plan again if it was approved before the upgrade.
