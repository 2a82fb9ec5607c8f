---
- name: Deploy the shop
  hosts: localhost
  gather_facts: false
  module_defaults:
    kubeplan.core.k8s_managed:
      deny: [data-loss, privilege]
      allow:
        - rule: privilege
          kind: DaemonSet
          name: log-*
  tasks:
    - name: Apply the manifests
      kubeplan.core.k8s_managed:
        src: shop.yaml
        namespace: "{{ shop_namespace | default('shop') }}"
        bundle: shop
        prune: true
