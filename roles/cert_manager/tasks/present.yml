---
- name: Install or upgrade cert-manager
  kubeplan.core.k8s_managed:
    src: "{{ query('kubeplan.core._role', 'cert_manager', objects=true) }}"
    set: "{{ _cert_manager_task.set }}"
    bundle: "{{ _cert_manager_task.bundle }}"
    namespace: "{{ _cert_manager_task.namespace }}"
    prune: true
    apply: true
    prune_data: "{{ _cert_manager_task.prune_data }}"
    adopt: "{{ _cert_manager_task.adopt }}"
    wait: "{{ _cert_manager_task.wait }}"
    wait_timeout: "{{ _cert_manager_task.wait_timeout }}"
  register: cert_manager_result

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
    expect_plan: null
  check_mode: true
  diff: false
  register: _cert_manager_probe
  changed_when: false
  failed_when: "'denied the request' not in _cert_manager_probe.msg | default('denied the request')"
  until: "'failed calling webhook' not in _cert_manager_probe.msg | default('')"
  # With the module's own retries, a try and its delay take five seconds.
  retries: "{{ _cert_manager_task.wait_timeout // 5 + 1 }}"
  delay: 2
  # Only a real run that waited has a duration.
  when: cert_manager_result.duration is defined
