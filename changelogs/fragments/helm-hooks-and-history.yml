---
minor_changes:
  - helm_managed - ``kube_version`` previews a chart for another Kubernetes version, and names the APIs that will be gone.
  - "helm_managed - with ``unreadable: skip``, an account that may not read Secrets now finds drift in a release's objects."
  - helm_managed - undoing a change that someone made with ``helm`` is a ``drift`` risk. A hook that is as it was last time raises no risk.
  - helm_managed - a long history is read without its content, so it takes little memory.
  - helm_managed - reads ``HELM_MAX_HISTORY``, takes ``timeout`` ``0s`` as no limit, and returns ``status.release_values``.
bugfixes:
  - helm_managed - an object that a hook deletes or edits is put right by the same run, and ``atomic`` puts back a Secret that a hook replaced.
  - helm_managed - a hook may have ``generateName``, be a claim, or need a kind or a Namespace that an earlier hook brings.
  - helm_managed - an install that is tried again keeps what its hooks generated, and is rendered as the revision that it is stored as.
  - helm_managed - a run stops when ``helm`` has written to the release meanwhile, and never leaves two deployed revisions.
  - helm_managed - what the run kept, such as a claim, stays on record, so that ``prune_data`` can delete it later.
  - helm_managed - an approval now covers subcharts and the revisions that the run deletes.
  - helm_managed - an expired Job and an object with ``generateName`` are no drift.
  - helm_managed - charts may repeat an env name, a port or an object. Empty values, merge keys, tags and long keys are read as Helm reads them.
  - helm_managed - ``dependency_update`` drops archives that are no longer listed, and holds local dependencies to their version ranges.
  - helm_managed - a post-renderer runs in the playbook's folder, and never twice at once.
breaking_changes:
  - "helm_managed - a hook no longer replaces an object that is not the release's. Rename one of the two, or set ``take_ownership: true``."
  - helm_managed - a hook deletes what its last run left only under ``before-hook-creation``, as with Helm. Add that policy, or delete a failed Job by hand.
  - helm_managed - an upgrade that would lose values fails while a values file holds nothing at all. Put a comment in a file that is meant to be empty.
