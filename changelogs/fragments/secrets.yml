---
security_fixes:
  - Values from Ansible Vault are masked in plans, results, errors and reports, on every supported ansible-core. That covers inline values and whole files.
  - A secret stays masked after any function of Jinja, Helm or kustomize, and after it has left the input. An object that is no Secret notes its secret fields in the annotation ``kubeplan.core/sensitive`` when it next changes.
  - Variables, ConfigMap keys and chart values whose names say that they hold a credential are masked.
  - What is masked no longer depends on the order of the input.
  - helm_managed - the values of ``set_values`` stay off Helm's command line, and a chart's vaulted files stay out of the release's record.
  - k8s_managed - a manifest that SOPS or Ansible Vault has encrypted as a whole file is masked, whatever its kind.
minor_changes:
  - In a text of several lines, only the lines that hold a secret are masked.
  - k8s_managed - a kustomization may have ``helmCharts``.
  - A task refuses ``(sensitive)`` as a value, which would overwrite the secret that it stands for.
breaking_changes:
  - k8s_export - an object into which a task has put a secret is left out, as a Secret is. Set ``include_secrets`` to export it.
  - k8s_managed - ``result`` also masks vaulted values and those with a name such as ``password``, outside Secrets too. Set ``reveal_secrets=true`` where a playbook reads them.
  - k8s_managed - an empty file in a ``secretGenerator`` fails the task, since it would empty the Secret. Take it out, or give its key under ``literals``.
bugfixes:
  - On ansible-core 2.22, a vaulted server address, name or number no longer spoils the report that a run is held to.
  - k8s_managed - a folder under ``transformers`` finds its patches in a kustomization that has encrypted files.
  - k8s_managed - a block of text at the end of a file without a last newline is read as kubectl reads it.
