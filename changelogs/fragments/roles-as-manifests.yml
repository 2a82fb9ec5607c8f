---
minor_changes:
  - The roles declare the keys of their dicts in ``meta/argument_specs.yml``, so ``ansible-doc`` lists them. The filter
    ``role_arguments`` reads them there, and its ``rules`` are optional.
  - The roles' templates are plain manifests, which the new lookup ``yaml_template`` quotes.
  - cert_manager_certificate and cert_manager_issuer roles - the rules on lifetimes, key sizes, the common name, the
    issuer's kind and a Certificate without names are left to cert-manager's webhook, and unknown fields of ``_spec``
    to the CRD's schema.
  - tenant_namespace role - ``cpu`` and ``memory`` may stand beside other keys of ``tenant_namespace_limits``.
