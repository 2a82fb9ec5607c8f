---
major_changes:
  - >-
    The new module ``stack_managed`` brings a cluster to a whole set of charts, kustomizations and manifests, with one plan
    and one approval. Units start as soon as their needs are ready, objects move between units without being deleted,
    and a unit that has left can be pruned.
minor_changes:
  - The new module ``stack_lock`` writes the exact version and digest of a stack's charts, and says which are outdated.
  - >-
    The playbook ``kubeplan.core.apply`` takes ``-e stack=FILE``, and the new playbook ``kubeplan.core.lock`` writes that
    stack's lock file.
  - >-
    The new modules ``helm_repository`` and ``helm_template`` take the options of their counterparts in kubernetes.core.
    A preview can use a repository that it has only planned.
  - >-
    A chart in a private repository or registry takes ``chart_repo_username`` and ``chart_repo_password``. The password is
    on no command line.
  - A lock that a killed run left more than a minute ago is taken over at once.
