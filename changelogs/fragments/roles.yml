---
minor_changes:
  - The roles keep their manifests in ``templates/`` and their defaults in ``defaults/``, so they can be read and copied.
  - cert_manager role - ``cert_manager_from_chart`` installs the Helm chart as a release.
  - apply playbook - takes ``kustomize``, and every option for ownership, review and rollouts.
  - apply playbook - ``kubeplan_namespace`` does what ``namespace`` does, without Ansible's warning of a reserved name.
  - export playbook - takes ``kubeconfig``, and warns that ``namespace`` does not limit it.
bugfixes:
  - The roles keep the caller's ``module_defaults`` for ``k8s_managed`` when ``kubeplan_plans`` or ``_expect_plan`` is set.
  - cert_manager_issuer role - Azure's ``managed_identity.tenant_id`` without ``client_id`` is refused in a preview, as
    cert-manager's webhook would refuse it.
  - apply playbook - an empty ``src`` is refused. It meant the current folder.
  - apply playbook - a null ``expect_plan`` no longer hides ``kubeplan_plans``, and a ``namespace`` that is a number is
    no longer ignored.
