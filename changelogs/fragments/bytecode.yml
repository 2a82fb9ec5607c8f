---
minor_changes:
  - k8s_export - keeps its bytecode and shares the run's connections even when no other task comes before it.
  - The example execution environment compiles the collection, so that jobs need not.
