---
- name: Install or upgrade cert-manager
  kubeplan.core.k8s_managed:
    src: "{{ _cert_manager_args.src or _cert_manager_url }}"
    set: "{{ _cert_manager_args.set }}"
    bundle: cert-manager
    namespace: kube-system
    prune: true
    apply: true
    prune_data: "{{ _cert_manager_args.prune_data }}"
    adopt: "{{ _cert_manager_args.adopt }}"
    wait: "{{ _cert_manager_args.wait }}"
    wait_timeout: "{{ _cert_manager_args.wait_timeout }}"
    role_expect_plan: "{{ _cert_manager_approved }}"
  register: cert_manager_result

- name: Check the webhook
  ansible.builtin.import_tasks: webhook.yml
  # Only a real run that waited has a duration.
  when: cert_manager_result.duration is defined
