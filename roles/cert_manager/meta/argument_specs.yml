---
# A term in italics names a format that the role checks; see docs/roles.md.
argument_specs:
  main:
    short_description: Install, upgrade or remove cert-manager
    description:
      - Applies cert-manager's release manifest as a bundle, or its Helm chart as a release.
      - An upgrade deletes what the new version no longer has.
    author: kubeplan.core maintainers (@kubeplan)
    options:
      cert_manager_version:
        description: The I(release number) to download, of the manifest or of the chart.
        default: v1.21.1
      cert_manager_src:
        description: A file, a folder or a URL, or a list of them, to use in place of the download.
        type: raw
      cert_manager_releases_url:
        description: Where C(<version>/cert-manager.yaml) is downloaded from.
        default: https://github.com/cert-manager/cert-manager/releases/download
      cert_manager_set:
        description: Values by path that override the manifest, as C(set) of M(kubeplan.core.k8s_managed) does.
        type: dict
      cert_manager_from_chart:
        description: Install the Helm chart, with M(kubeplan.core.helm_managed), in place of the manifest.
        type: bool
        default: false
      cert_manager_chart_ref:
        description: The chart, as an OCI address, C(repository/chart), an archive's URL, a folder or an archive.
        default: oci://quay.io/jetstack/charts/cert-manager
      cert_manager_chart_release:
        description: The Helm release's I(name).
        default: cert-manager
      cert_manager_chart_namespace:
        description: The Helm release's I(namespace). It is created if missing, and never deleted.
        default: cert-manager
      cert_manager_chart_values:
        description: The chart's values. Unless they say otherwise, C(crds) is enabled and C(startupapicheck) is not.
        type: dict
      cert_manager_prune_data:
        description:
          - Let the role delete CRDs and the Namespace, and with them all issuers and Certificates.
          - A chart's CRDs go only if it was last applied with C(crds.keep) false.
        type: bool
        default: false
      cert_manager_state:
        description: V(absent) removes what the role created or adopted, apart from the CRDs and the Namespace.
        choices: [present, absent]
        default: present
      cert_manager_wait:
        description: Wait until the Deployments are ready and the webhook answers, or until all is gone.
        type: bool
        default: true
      cert_manager_wait_timeout:
        description: Seconds to wait.
        type: int
        default: 300
      cert_manager_adopt:
        description: >-
          Take over an installation that kubectl or Helm made, and remove what people and earlier tools added.
        type: bool
        default: false
      cert_manager_expect_plan:
        description: Approved plan ids. Unset means C(kubeplan_plans), if that is defined.
        type: list
        elements: str
