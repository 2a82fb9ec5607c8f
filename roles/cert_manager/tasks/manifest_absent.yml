---
- name: Remove cert-manager
  kubeplan.core.k8s_managed:
    state: absent
    bundle: cert-manager
    namespace: kube-system
    prune_data: "{{ _cert_manager_args.prune_data }}"
    wait: "{{ _cert_manager_args.wait }}"
    wait_timeout: "{{ _cert_manager_args.wait_timeout }}"
    role_expect_plan: "{{ _cert_manager_approved }}"
  register: cert_manager_result

# The manifest marks them helm.sh/resource-policy: keep, so they go only when they are selected. The task above has
# taken those that the role neither created nor adopted out of the bundle.
- name: Delete cert-manager's CRDs
  kubeplan.core.k8s_managed:
    state: absent
    api_version: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    delete_all: true
    bundle: cert-manager
    namespace: kube-system
    prune_data: true
    wait: "{{ _cert_manager_args.wait }}"
    wait_timeout: "{{ _cert_manager_args.wait_timeout }}"
    role_expect_plan: "{{ _cert_manager_approved }}"
  when: _cert_manager_args.prune_data
