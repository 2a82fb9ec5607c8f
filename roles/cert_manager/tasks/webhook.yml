---
# Ready Pods are not enough: the webhook's CA is injected later. This is a dry run of an issuer with no type,
# which only a working webhook can refuse.
- name: Wait until the webhook answers
  kubeplan.core.k8s_managed:
    definition:
      apiVersion: cert-manager.io/v1
      kind: ClusterIssuer
      metadata: {name: kubeplan-webhook-probe}
      spec: {}
    wait: false
  check_mode: true
  diff: false
  register: _cert_manager_probe
  changed_when: false
  # With a plan, the dry run got through, whatever the caller's expect_plan or deny then make of it.
  failed_when: _cert_manager_probe.plan is undefined and 'denied the request' not in _cert_manager_probe.msg
  until: "'failed calling webhook' not in _cert_manager_probe.msg | default('')"
  # With the module's own retries, a try and its delay take five seconds.
  retries: "{{ _cert_manager_args.wait_timeout // 5 + 1 }}"
  delay: 2
