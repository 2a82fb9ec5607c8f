---
minor_changes:
  - plan callback - a report name that ends in ``.html`` gets the whole plan as one page, which loads nothing, has a
    search, and works by keyboard, in light and dark, and on a phone.
  - plan callback - the Markdown starts with the releases' old and new versions, states once what several clusters share,
    and draws a stack's units as a Mermaid graph.
  - plan callback - reports list the tasks of other modules that changed something or that check mode skipped, as
    ``uncovered``, and the reads that were deferred. The status line counts both, and the objects on hold.
  - The playbook ``kubeplan.core.status`` prints the releases, bundles and stacks of a fleet as one table, with their hand
    edits and holds.
  - The playbook ``kubeplan.core.rollout`` takes a stack through stages of clusters. It previews all of them first, lets
    each stage soak, and stops at the first failure.
bugfixes:
  - plan callback - the documented exit-code script took objects that could not be read for "no changes". It now exits
    with 3 for those and for tasks that no plan covers. Copy it anew if you use it.
