---
minor_changes:
  - k8s_managed - an unchanged object no longer takes a dry run for defaults inside a value that is written whole, such
    as ``fieldRef`` or a custom resource's list, nor for common zeros such as ``readOnly`` set to ``false``.
