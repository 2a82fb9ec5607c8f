---
- name: Check an ACME issuer
  when: _cert_manager_issuer_type == 'acme'
  block:
    - name: Require a contact address
      ansible.builtin.fail:
        msg: cert_manager_issuer_email is required for an ACME issuer. Give a contact address, or '' for none.
      when: "'email' not in _cert_manager_issuer_args.given and _cert_manager_issuer_args.spec.acme.email is undefined"

    - name: Require a known server
      ansible.builtin.fail:
        msg: cert_manager_issuer_server must be staging, production or the URL of an ACME directory.
      when: _cert_manager_issuer_args.server is not match('(staging|production|)$|https?://')

    - name: Require one provider for each solver
      ansible.builtin.fail:
        msg: cert_manager_issuer_solver must choose between {{ _cert_manager_issuer_providers.split() | select('contains', '+') | first
          | replace('+', ' and ') }}. To use each, give it an item of its own in cert_manager_issuer_solvers.
      when: "'+' in _cert_manager_issuer_providers"

- name: Require the CA's Secret when no root is to be made
  ansible.builtin.fail:
    msg: "cert_manager_issuer_ca.secret_name is required with bootstrap: false. Name the Secret that holds the CA."
  when:
    - _cert_manager_issuer_type == 'ca' and _cert_manager_issuer_args.spec.ca.secretName is undefined
    - "'bootstrap' in _cert_manager_issuer_args.ca.given and not _cert_manager_issuer_args.ca.bootstrap"
    - not (_cert_manager_issuer_args.ca.secret_name or _cert_manager_issuer_args.ca.certificate)

- name: Apply the issuer and what it needs
  kubeplan.core.k8s_managed:
    definition: >-
      {{ query('kubeplan.core.yaml_template', _cert_manager_issuer_type ~ '.yml.j2', issuer=_cert_manager_issuer_args,
               kind=_cert_manager_issuer_kind, providers=_cert_manager_issuer_providers.split()) }}
    bundle: "{{ _cert_manager_issuer_bundle }}"
    namespace: "{{ _cert_manager_issuer_bundle_namespace }}"
    prune: true
    apply: true
    adopt: "{{ _cert_manager_issuer_args.adopt }}"
    wait_condition: {type: Ready}
    wait: "{{ _cert_manager_issuer_args.wait }}"
    wait_timeout: "{{ _cert_manager_issuer_args.wait_timeout }}"
    role_expect_plan: "{{ _cert_manager_issuer_approved }}"
  register: cert_manager_issuer_result
