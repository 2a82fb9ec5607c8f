---
minor_changes:
  - A failed hook, Job or rollout shows the end of its containers' logs, with secrets masked. ``helm.sh/hook-output-log-policy`` is honoured.
  - A kubeconfig's credential plugin runs once a playbook, until its login expires or the server refuses it.
bugfixes:
  - "``wait`` no longer takes a custom resource for ready while a phase, a state or a condition of any name plainly says otherwise. ``wait_rules`` overrides this."
  - "``wait`` understands a generation of -1, a Gateway's refused listeners, a route's former parents, a Rollout's ``workloadRef``, and a custom workload at zero replicas."
  - helm_managed - ``wait`` awaits a load balancer's address, as Helm does.
  - The risk ``privilege`` covers all of the baseline Pod Security standard, including AppArmor annotations, sysctls, SELinux options and the hosts of probes.
  - The risk ``exposure`` names an Ingress host that lies more than one label below an existing wildcard.
  - k8s_export - a manifest that was edited is no longer overwritten, unless ``force`` is set.
  - k8s_export - the exported playbook no longer removes ``ownerReferences`` from the live objects.
security_fixes:
  - k8s_export - a Secret's file that was encrypted with SOPS is no longer replaced by the plain text, or removed.
