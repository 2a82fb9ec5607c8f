---
bugfixes:
  - A kind whose CRD has just been created is waited for under any of its names and versions. One with an irregular
    plural, or given by its short name, could fail as unknown.
  - k8s_managed - a kind without ``api_version`` is refused as ambiguous when an earlier task has just created a
    namesake. It could resolve to the older group.
  - k8s_managed - an account that may not list CRDs can use one that an earlier task has just created.
  - A task no longer waits for a CRD that serves no version or whose names were refused, and lists the CRDs once, not
    for each object of an unknown kind.
minor_changes:
  - k8s_managed - objects whose CRD is only planned take two reads in all, not one each.
