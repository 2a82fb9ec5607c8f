major_changes:
  - k8s_managed - the annotation ``kubeplan.core/wave`` orders a rollout, with Jobs as steps.
  - k8s_managed - ``on_failure=rollback`` puts back what a failed task changed.
minor_changes:
  - k8s_managed - a bundle has one writer at a time. A second run waits up to ``lock_timeout``, and plans afresh.
  - k8s_managed - add ``restart_on_change`` and ``state=released``.
  - k8s_managed - the plan names the claims, and a Namespace's or CRD's objects, that go with a deletion.
bugfixes:
  - k8s_managed - without ``namespace``, runs from contexts with different namespaces no longer prune each other's
    objects. Bundles in ``default`` are still pruned as far as that is safe, and the rest is named.
  - k8s_managed - replacing or pruning an object whose claims would go with it needs ``replace_with_data_loss`` or
    ``prune_data``.
  - k8s_managed - with ``bundle``, selectors and ``delete_all`` pick only its members.
  - k8s_managed - a null or empty option no longer widens ``state=absent`` to a whole bundle, kind or selection.
  - k8s_managed - pruning now follows the wait, and is skipped after a tolerated failure. It spares an object that has
    stopped being ours or is in a Helm release, one with
    ``helm.sh/resource-policy=keep``, and a Namespace or CRD that holds other bundles' objects.
  - k8s_managed - a loop whose items share a bundle refuses to prune, and a preview fails if a task prunes what a later
    one declares.
  - k8s_managed - the plan id covers a Secret's new value, what is deleted, how that cascades, and what a replacement
    removes. Ids from earlier versions no longer match. A null ``expect_plan`` draws a warning.
