---
minor_changes:
  - k8s_export - the message and the new ``helm_releases`` name the Helm releases that the export saw.
  - k8s_export - a manifest file that says the same as its object is left as it is, comments included.
  - crd_validate - patterns are matched by ``google-re2`` where it is installed. Without it, a pattern with flags, named
    classes or word boundaries is reported as unchecked.
bugfixes:
  - k8s_export - a hand-written object is exported even if it bears a controller's label, annotation or name, such as a
    static volume with ``pv.kubernetes.io/provisioned-by``, or if an owner adopted it later.
  - k8s_export - the release records of Helm's ConfigMap driver are skipped.
  - k8s_export, k8s_managed - the defaults that Kubernetes 1.35 to 1.37 add, such as a StatefulSet's ``maxUnavailable``,
    are no longer taken for fields that someone wrote.
