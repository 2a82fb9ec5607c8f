---
minor_changes:
  - k8s_managed - ``kustomize`` builds a kustomization, whose files may be vaulted or SOPS-encrypted.
  - k8s_managed - SOPS-encrypted files in ``src`` are decrypted, and their values are masked in any kind.
  - A path in ``sensitive_fields`` that matches nothing draws a warning. ``data.app.conf`` covers the key ``app.conf``.
security_fixes:
  - Errors about a missing file or an option's type or choice no longer quote a value that may be a secret.
  - Copies of a secret are masked in any annotation, encoded ones and embedded manifests too.
bugfixes:
  - k8s_managed - SOPS ciphertext is refused. It used to overwrite the real value.
  - k8s_managed - a broken link or an unreadable folder under ``src`` is an error. Its objects used to be pruned.
  - k8s_managed - nothing is pruned beside a zero-byte file, or a blank or null item of a ``definition`` list. It warns.
  - k8s_managed - a ``src`` folder that holds a kustomization is refused, with the option to use.
  - A task stops writing when ``ansible-playbook`` is killed, unless it is ``async``.
  - k8s_managed - an object that moves to a later task's bundle is no longer pruned on the way.
