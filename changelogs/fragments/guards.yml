---
minor_changes:
  - The annotation ``kubeplan.core/hold`` on a live object keeps it from being updated, replaced or deleted, and every
    plan shows the withheld changes. ``kubeplan.core/hold-until`` ends the hold at a date or time.
  - With ``on_immutable=replace``, a larger size in a StatefulSet's ``volumeClaimTemplates`` grows its claims and keeps
    its Pods.
  - A value that only one object may have, such as ``globalDefault`` or a node port, can move between two objects of one
    input.
  - A Job that is a step in a wave draws a warning if it has ``ttlSecondsAfterFinished``.
breaking_changes:
  - A change to a CRD that would drop values which its resources hold fails the task, and a CRD from a chart's ``crds/``
    stays as it is. Set ``prune_data=true`` to lose those values.
  - A null ``deny`` fails the task, and an entry of ``allow`` with a null field allows nothing. Pass ``[]``, or use
    ``default(omit)``.
  - An account that may not list PersistentVolumeClaims no longer prunes or replaces custom resources, since they may own
    some. Grant the permission, or set ``prune_data=true`` or ``on_immutable=replace_with_data_loss``.
  - Nothing is pruned beside a null or ``{}`` in a ``definition`` list, even if the list comes from a variable. If that
    variable uses ``from_yaml_all``, add ``| select``.
  - An object of a Helm release can be given ``state=released`` only once it has ``helm.sh/resource-policy=keep``.
bugfixes:
  - Charts that bring the same CRD no longer undo each other's version of it.
  - A release no longer prunes an object that another task declares or that is in a bundle, and a preview fails if an
    object would be deleted on its way to a later release.
  - A pruned Namespace no longer takes along an object that a release has taken over, that has a keep policy, or that
    another task declares.
  - A Namespace or volume that a custom resource owns counts as that resource's data.
  - A rollback no longer deletes claims by scaling a StatefulSet down, nor drops values by narrowing a CRD.
  - A ``helm.sh/resource-policy`` that a person has set is no longer removed as drift.
  - Nothing is pruned beside a file that holds only ``null``, or if the rest of the playbook cannot be read.
  - The error for an immutable field names only the fields that change, and a node port that is taken is no longer called
    immutable.
