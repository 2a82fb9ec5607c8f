---
ancestor: null
releases:
  0.1.0:
    changes:
      release_summary: The first release.
    fragments:
      - 0.1.0.yml
    modules:
      - description: Write a live cluster's objects as manifests, with a playbook
          that manages them
        name: k8s_export
        namespace: ''
      - description: Read Kubernetes objects of any kind
        name: k8s_info
        namespace: ''
      - description: Plan and apply any Kubernetes object
        name: k8s_managed
        namespace: ''
    objects:
      role:
        - description: Manage an account for AWX or CI
          name: automation_account
          namespace: null
        - description: Install, upgrade or remove cert-manager
          name: cert_manager
          namespace: null
        - description: Manage a cert-manager Certificate
          name: cert_manager_certificate
          namespace: null
        - description: Manage a cert-manager issuer and its credentials
          name: cert_manager_issuer
          namespace: null
        - description: Manage a team's namespace
          name: tenant_namespace
          namespace: null
    plugins:
      callback:
        - description: One summary and report for all the plans of a run
          name: plan
          namespace: null
      lookup:
        - description: Find how a cluster serves a kind
          name: api_resource
          namespace: null
        - description: Get the OpenAPI schema of any kind, from a cluster or from
            CRD files
          name: crd_schema
          namespace: null
        - description: Find what is wrong with manifests, with a cluster or with CRD
            files
          name: crd_validate
          namespace: null
    release_date: '2026-12-25'
  0.2.0:
    changes:
      breaking_changes:
        - A change to a CRD that would drop values which its resources hold fails
          the task, and a CRD from a chart's ``crds/`` stays as it is. Set ``prune_data=true``
          to lose those values.
        - A null ``deny`` fails the task, and an entry of ``allow`` with a null field
          allows nothing. Pass ``[]``, or use ``default(omit)``.
        - An account that may not list PersistentVolumeClaims no longer prunes or
          replaces custom resources, since they may own some. Grant the permission,
          or set ``prune_data=true`` or ``on_immutable=replace_with_data_loss``.
        - An object of a Helm release can be given ``state=released`` only once it
          has ``helm.sh/resource-policy=keep``.
        - Nothing is pruned beside a null or ``{}`` in a ``definition`` list, even
          if the list comes from a variable. If that variable uses ``from_yaml_all``,
          add ``| select``.
        - expect_report - a report of the first release, which has no ``plan_ids``,
          no longer approves a run. Preview again with this version. Plan ids differ
          between versions, so do that for any report that awaits its run.
        - helm_managed - a hook deletes what its last run left only under ``before-hook-creation``,
          as with Helm. Add that policy, or delete a failed Job by hand.
        - 'helm_managed - a hook no longer replaces an object that is not the release''s.
          Rename one of the two, or set ``take_ownership: true``.'
        - helm_managed - a revision's description now ends in its origin, as in ``Upgrade
          complete (by ci, commit 4f2a9c1, plan ...)``. A script that compares the
          whole description should compare its start.
        - helm_managed - an upgrade that would lose values fails while a values file
          holds nothing at all. Put a comment in a file that is meant to be empty.
        - k8s_export - an object into which a task has put a secret is left out, as
          a Secret is. Set ``include_secrets`` to export it.
        - 'k8s_info, helm_info and the lookups - under ``--check`` they now return
          planned objects too. To read the cluster as it is, give the task ``check_mode:
          false``.'
        - k8s_managed - ``result`` also masks vaulted values and those with a name
          such as ``password``, outside Secrets too. Set ``reveal_secrets=true`` where
          a playbook reads them.
        - k8s_managed - an empty file in a ``secretGenerator`` fails the task, since
          it would empty the Secret. Take it out, or give its key under ``literals``.
      bugfixes:
        - A CA that the task or the kubeconfig names is checked, even beside ``insecure-skip-tls-verify``.
          The option ``ca_cert`` outranks ``K8S_AUTH_VERIFY_SSL``.
        - A Markdown report that must be cut keeps its risks and uses all of its room.
        - A Namespace or volume that a custom resource owns counts as that resource's
          data.
        - A ``helm.sh/resource-policy`` that a person has set is no longer removed
          as drift.
        - A controller's write to the status of a workload or a custom resource no
          longer changes the id of a plan that changes ``sensitive_fields`` in its
          ``spec``. Preview such a plan again if it was approved before the upgrade.
        - A credential plugin that gives no credential, or does not finish, is quoted.
        - A failed wait no longer shows the events or Pods of an earlier object of
          the same name, such as a replaced Job.
        - A failure that an object reported before the task's write no longer ends
          the wait, as it did on reverting a failed rollout.
        - A kind whose CRD has just been created is waited for under any of its names
          and versions. One with an irregular plural, or given by its short name,
          could fail as unknown.
        - A kubeconfig's ``as-user-extra`` is sent, and its ``token`` is used when
          its ``tokenFile`` is missing or empty.
        - A name in ``impersonate_user`` or ``impersonate_groups`` is sent as UTF-8,
          and one with a line break is refused with a clear message.
        - A proxy's own 404 no longer counts as a missing object or kind, and its
          error page is shown as one line.
        - A pruned Namespace no longer takes along an object that a release has taken
          over, that has a keep policy, or that another task declares.
        - A release no longer prunes an object that another task declares or that
          is in a bundle, and a preview fails if an object would be deleted on its
          way to a later release.
        - A result with thousands of changed fields or objects fits an AWX event.
        - A rollback no longer deletes claims by scaling a StatefulSet down, nor drops
          values by narrowing a CRD.
        - A task no longer waits for a CRD that serves no version or whose names were
          refused, and lists the CRDs once, not for each object of an unknown kind.
        - A task stops writing when ``ansible-playbook`` is killed, unless it is ``async``.
        - A task's ``hidden_fields`` masks the changes inside a keyed list that it
          covers.
        - A wait no longer passes on a broken or unanswered object of a well-known
          custom kind, such as a Gateway, a Prometheus or an Argo CD Application,
          nor on one of any kind that is not ``Synced``, not ``Available`` or ``Degraded``.
          Such a task can now time out; ``wait_rules`` overrides the rule.
        - A wait sees changes through a proxy that buffers answers.
        - An HTTPS proxy may be signed by a CA in ``ca_cert`` or the kubeconfig. A
          refused one is named as the cause.
        - Charts that bring the same CRD no longer undo each other's version of it.
        - Check mode no longer sends a ProjectRequest, which OpenShift carries out
          even as a dry run.
        - In a Pod, a ``~/.kube/config`` that names no cluster no longer hides the
          service account.
        - Nothing is pruned beside a file that holds only ``null``, or if the rest
          of the playbook cannot be read.
        - Objects of aggregated APIs that create nothing by a server-side apply, such
          as Calico's and OpenShift's Projects, are created. An ordinary OpenShift
          account gets its Project through a ProjectRequest.
        - On ansible-core 2.22, a vaulted server address, name or number no longer
          spoils the report that a run is held to.
        - The diff of a long text takes about linear time.
        - The error for an immutable field names only the fields that change, and
          a node port that is taken is no longer called immutable.
        - The risk ``exposure`` names an Ingress host that lies more than one label
          below an existing wildcard.
        - The risk ``privilege`` covers all of the baseline Pod Security standard,
          including AppArmor annotations, sysctls, SELinux options and the hosts of
          probes.
        - The roles keep the caller's ``module_defaults`` for ``k8s_managed`` when
          ``kubeplan_plans`` or ``_expect_plan`` is set.
        - The warnings of a task, the server's among them, reach both reports.
        - With OpenSSL 3.4 or later, an object that is too large fails with the server's
          reason on Python 3.9 too, and a connection that the server closes no longer
          breaks the next request on another.
        - With urllib3 1.26, a server that is given by its IP address can be reached
          through a proxy, and that address is checked against its certificate.
        - '``no_proxy`` understands ports and ignores letter case, and a SOCKS5 proxy
          resolves the server''s name.'
        - '``wait`` no longer takes a custom resource for ready while a phase, a state
          or a condition of any name plainly says otherwise. ``wait_rules`` overrides
          this.'
        - '``wait`` understands a generation of -1, a Gateway''s refused listeners,
          a route''s former parents, a Rollout''s ``workloadRef``, and a custom workload
          at zero replicas.'
        - apply playbook - a null ``expect_plan`` no longer hides ``kubeplan_plans``,
          and a ``namespace`` that is a number is no longer ignored.
        - apply playbook - an empty ``src`` is refused. It meant the current folder.
        - cert_manager_issuer role - Azure's ``managed_identity.tenant_id`` without
          ``client_id`` is refused in a preview, as cert-manager's webhook would refuse
          it.
        - helm_managed - ``dependency_update`` drops archives that are no longer listed,
          and holds local dependencies to their version ranges.
        - helm_managed - ``wait`` awaits a load balancer's address, as Helm does.
        - helm_managed - a hook may have ``generateName``, be a claim, or need a kind
          or a Namespace that an earlier hook brings.
        - helm_managed - a post-renderer runs in the playbook's folder, and never
          twice at once.
        - helm_managed - a run stops when ``helm`` has written to the release meanwhile,
          and never leaves two deployed revisions.
        - helm_managed - an approval now covers subcharts and the revisions that the
          run deletes.
        - helm_managed - an expired Job and an object with ``generateName`` are no
          drift.
        - helm_managed - an install that is tried again keeps what its hooks generated,
          and is rendered as the revision that it is stored as.
        - helm_managed - an object that a hook deletes or edits is put right by the
          same run, and ``atomic`` puts back a Secret that a hook replaced.
        - helm_managed - charts may repeat an env name, a port or an object. Empty
          values, merge keys, tags and long keys are read as Helm reads them.
        - helm_managed - what the run kept, such as a claim, stays on record, so that
          ``prune_data`` can delete it later.
        - k8s_export - a hand-written object is exported even if it bears a controller's
          label, annotation or name, such as a static volume with ``pv.kubernetes.io/provisioned-by``,
          or if an owner adopted it later.
        - k8s_export - a manifest that was edited is no longer overwritten, unless
          ``force`` is set.
        - k8s_export - the exported playbook no longer removes ``ownerReferences``
          from the live objects.
        - k8s_export - the release records of Helm's ConfigMap driver are skipped.
        - k8s_export, k8s_managed - the defaults that Kubernetes 1.35 to 1.37 add,
          such as a StatefulSet's ``maxUnavailable``, are no longer taken for fields
          that someone wrote.
        - k8s_managed - SOPS ciphertext is refused. It used to overwrite the real
          value.
        - k8s_managed - a ``src`` folder that holds a kustomization is refused, with
          the option to use.
        - k8s_managed - a block of text at the end of a file without a last newline
          is read as kubectl reads it.
        - k8s_managed - a broken link or an unreadable folder under ``src`` is an
          error. Its objects used to be pruned.
        - k8s_managed - a change that another object of the same input allows, such
          as a claim that grows with its StorageClass, is no longer refused.
        - k8s_managed - a field that ``OpenAPI-Generator`` adds after adoption stays,
          since operators share that name with kubernetes.core.
        - k8s_managed - a folder under ``transformers`` finds its patches in a kustomization
          that has encrypted files.
        - k8s_managed - a kind without ``api_version`` is refused as ambiguous when
          an earlier task has just created a namesake. It could resolve to the older
          group.
        - k8s_managed - a long list without keys is compared in near-linear time.
        - k8s_managed - a loop whose items share a bundle refuses to prune, and a
          preview fails if a task prunes what a later one declares.
        - k8s_managed - a null or empty option no longer widens ``state=absent`` to
          a whole bundle, kind or selection.
        - k8s_managed - a preview reads an earlier task's CRD once, not for each object
          of that kind.
        - k8s_managed - a run no longer claims the fields that another applier holds
          on a shared object, which broke the next upgrade by Helm 4.
        - k8s_managed - adopting an object that has no ``managedFields`` removes nothing,
          since a controller's fields cannot be told from the rest.
        - k8s_managed - an account that may not list CRDs can use one that an earlier
          task has just created.
        - k8s_managed - an empty item in ``imagePullSecrets`` no longer costs a write
          on every run.
        - k8s_managed - an object that moves to a later task's bundle is no longer
          pruned on the way.
        - k8s_managed - changing many items of one keyed list takes time in proportion
          to their number.
        - k8s_managed - fields written in another API version keep their author, and
          a list follows the keys of its upgraded CRD.
        - k8s_managed - immutable fields and fields that exclude each other are found
          by dry runs, whatever the server's wording.
        - k8s_managed - nothing is pruned beside a zero-byte file, or a blank or null
          item of a ``definition`` list. It warns.
        - k8s_managed - pruning now follows the wait, and is skipped after a tolerated
          failure. It spares an object that has stopped being ours or is in a Helm
          release, one with ``helm.sh/resource-policy=keep``, and a Namespace or CRD
          that holds other bundles' objects.
        - k8s_managed - replacing or pruning an object whose claims would go with
          it needs ``replace_with_data_loss`` or ``prune_data``.
        - k8s_managed - the plan id covers a Secret's new value, what is deleted,
          how that cascades, and what a replacement removes. Ids from earlier versions
          no longer match. A null ``expect_plan`` draws a warning.
        - k8s_managed - the time no longer grows with the square of the number of
          Secrets when a preview meets them in a second task, or when many fail under
          ``continue_on_error``.
        - k8s_managed - what admission merges into a new Pod is no drift, and a replacement's
          plan shows the object that the server would make.
        - k8s_managed - what people add with a console, ``oc``, ``k9s`` or ``kubectl.exe``
          is drift, and is removed from an object that is ours.
        - k8s_managed - with ``apply=false`` or ``compat``, lists are replaced where
          merging them by key would make the object invalid, as when a named port
          gets another number. The task used to fail.
        - k8s_managed - with ``bundle``, selectors and ``delete_all`` pick only its
          members.
        - k8s_managed - without ``namespace``, runs from contexts with different namespaces
          no longer prune each other's objects. Bundles in ``default`` are still pruned
          as far as that is safe, and the rest is named.
        - plan callback - the documented exit-code script took objects that could
          not be read for "no changes". It now exits with 3 for those and for tasks
          that no plan covers. Copy it anew if you use it.
      major_changes:
        - Replacing ``kubernetes.core`` with ``kubeplan.core`` now moves a playbook
          over. The new modules ``k8s``, ``helm``, ``k8s_cluster_info``, ``k8s_cp``,
          ``k8s_drain``, ``k8s_exec``, ``k8s_json_patch``, ``k8s_log``, ``k8s_rollback``,
          ``k8s_scale``, ``k8s_service`` and ``k8s_taint``, the lookups ``k8s`` and
          ``kustomize`` and the filter ``k8s_config_resource_name`` have the options
          and results of kubernetes.core 6.5. Whatever they change is planned and
          reviewed, and a preview runs no command and copies no file.
        - The new module ``stack_managed`` brings a cluster to a whole set of charts,
          kustomizations and manifests, with one plan and one approval. Units start
          as soon as their needs are ready, objects move between units without being
          deleted, and a unit that has left can be pruned.
        - Under ``--check``, whatever reads the cluster sees it as the playbook's
          earlier tasks would have left it. That holds for the info modules, the lookups,
          selectors and a chart's ``lookup``, and for Secrets and releases too. A
          ``wait`` or an ``until`` loop that only the real run could satisfy ends
          at once, with ``deferred`` in its result.
        - k8s_managed - ``on_failure=rollback`` puts back what a failed task changed.
        - k8s_managed - the annotation ``kubeplan.core/wave`` orders a rollout, with
          Jobs as steps.
      minor_changes:
        - A Job that is a step in a wave draws a warning if it has ``ttlSecondsAfterFinished``.
        - A chart in a private repository or registry takes ``chart_repo_username``
          and ``chart_repo_password``. The password is on no command line.
        - A failed hook, Job or rollout shows the end of its containers' logs, with
          secrets masked. ``helm.sh/hook-output-log-policy`` is honoured.
        - A kubeconfig's credential plugin runs once a playbook, until its login expires
          or the server refuses it.
        - A lock that a killed run left more than a minute ago is taken over at once.
        - A path in ``sensitive_fields`` that matches nothing draws a warning. ``data.app.conf``
          covers the key ``app.conf``.
        - A plan names its risks in ``plan.risks`` and starts with them, in the text
          and in the Markdown report. Changes that repeat over objects, and the bulk
          of a CRD's schema, are folded until ``-v``.
        - A redirect to the same request at the same server is followed. Any other
          is named in the error.
        - A run exits sooner.
        - A task refuses ``(sensitive)`` as a value, which would overwrite the secret
          that it stands for.
        - A task that creates one object writes it without a dry run first. If the
          server refuses a lone CustomResourceDefinition, the task now fails as its
          preview does, with no ``plan``.
        - A value that only one object may have, such as ``globalDefault`` or a node
          port, can move between two objects of one input.
        - All requests go through urllib3 1.26 or later.
        - An empty ``kubeconfig``, ``context`` or ``host`` draws a warning that names
          the cluster which is used, and so does a token that is sent over plain HTTP.
        - Each change to a release or a bundle records the cluster's user, the commit
          and the plan id. ``helm history`` shows them.
        - In a text of several lines, only the lines that hold a secret are masked.
        - Tasks on the controller share their connections through a helper process
          that lasts as long as the run. ``KUBEPLAN_KEEP_CONNECTIONS=false`` turns
          it off.
        - The JSON report has ``risks`` and ``plan_ids``, counts ``helm_managed``
          tasks and unreadable objects, and has the complete plan even where a task's
          result has a shortened one.
        - The annotation ``kubeplan.core/hold`` on a live object keeps it from being
          updated, replaced or deleted, and every plan shows the withheld changes.
          ``kubeplan.core/hold-until`` ends the hold at a date or time.
        - The example execution environment compiles the collection, so that jobs
          need not.
        - The new module ``stack_lock`` writes the exact version and digest of a stack's
          charts, and says which are outdated.
        - The new modules ``helm_managed`` and ``helm_info`` bring Helm charts through
          the same plan as manifests, and take the options of their counterparts in
          kubernetes.core. They are in the action groups ``k8s`` and ``helm``.
        - The new modules ``helm_repository`` and ``helm_template`` take the options
          of their counterparts in kubernetes.core. A preview can use a repository
          that it has only planned.
        - The option ``expect_report``, or ``KUBEPLAN_EXPECT_REPORT``, holds a whole
          run to a reviewed JSON report.
        - The options ``deny`` and ``allow`` refuse risks before any write.
        - The playbook ``kubeplan.core.apply`` takes ``-e stack=FILE``, and the new
          playbook ``kubeplan.core.lock`` writes that stack's lock file.
        - The playbook ``kubeplan.core.rollout`` takes a stack through stages of clusters.
          It previews all of them first, lets each stage soak, and stops at the first
          failure.
        - The playbook ``kubeplan.core.status`` prints the releases, bundles and stacks
          of a fleet as one table, with their hand edits and holds.
        - The roles declare the keys of their dicts in ``meta/argument_specs.yml``,
          so ``ansible-doc`` lists them. The filter ``role_arguments`` reads them
          there, and its ``rules`` are optional.
        - The roles keep their manifests in ``templates/`` and their defaults in ``defaults/``,
          so they can be read and copied.
        - The roles' templates are plain manifests, which the new lookup ``yaml_template``
          quotes.
        - With ``on_immutable=replace``, a larger size in a StatefulSet's ``volumeClaimTemplates``
          grows its claims and keeps its Pods.
        - '``helm_plugin``, ``helm_plugin_info``, ``helm_pull``, ``helm_registry_auth``,
          ``kubeconfig`` and the ``kubectl`` connection redirect to kubernetes.core.'
        - '``proxy: environment`` follows ``HTTPS_PROXY`` and ``NO_PROXY`` as kubectl
          does. Without it, a failed connection says that the variable was not used.'
        - apply playbook - ``kubeplan_namespace`` does what ``namespace`` does, without
          Ansible's warning of a reserved name.
        - apply playbook - takes ``kustomize``, and every option for ownership, review
          and rollouts.
        - cert_manager role - ``cert_manager_from_chart`` installs the Helm chart
          as a release.
        - cert_manager_certificate and cert_manager_issuer roles - the rules on lifetimes,
          key sizes, the common name, the issuer's kind and a Certificate without
          names are left to cert-manager's webhook, and unknown fields of ``_spec``
          to the CRD's schema.
        - crd_validate - patterns are matched by ``google-re2`` where it is installed.
          Without it, a pattern with flags, named classes or word boundaries is reported
          as unchecked.
        - export playbook - takes ``kubeconfig``, and warns that ``namespace`` does
          not limit it.
        - helm_managed - ``kube_version`` previews a chart for another Kubernetes
          version, and names the APIs that will be gone.
        - helm_managed - a long history is read without its content, so it takes little
          memory.
        - helm_managed - reads ``HELM_MAX_HISTORY``, takes ``timeout`` ``0s`` as no
          limit, and returns ``status.release_values``.
        - helm_managed - undoing a change that someone made with ``helm`` is a ``drift``
          risk. A hook that is as it was last time raises no risk.
        - 'helm_managed - with ``unreadable: skip``, an account that may not read
          Secrets now finds drift in a release''s objects.'
        - k8s_export - a manifest file that says the same as its object is left as
          it is, comments included.
        - k8s_export - keeps its bytecode and shares the run's connections even when
          no other task comes before it.
        - k8s_export - the message and the new ``helm_releases`` name the Helm releases
          that the export saw.
        - k8s_managed - SOPS-encrypted files in ``src`` are decrypted, and their values
          are masked in any kind.
        - k8s_managed - ``compat=kubernetes.core`` puts back the defaults, results
          and wording of ``kubernetes.core.k8s``.
        - k8s_managed - ``hand_managers`` takes globs, and what an unknown manager
          added is listed under ``undeclared``.
        - k8s_managed - ``kustomize`` builds a kustomization, whose files may be vaulted
          or SOPS-encrypted.
        - k8s_managed - a bundle has one writer at a time. A second run waits up to
          ``lock_timeout``, and plans afresh.
        - k8s_managed - a kustomization may have ``helmCharts``.
        - k8s_managed - add ``restart_on_change`` and ``state=released``.
        - k8s_managed - an unchanged object no longer takes a dry run for defaults
          inside a value that is written whole, such as ``fieldRef`` or a custom resource's
          list, nor for common zeros such as ``readOnly`` set to ``false``.
        - k8s_managed - objects whose CRD is only planned take two reads in all, not
          one each.
        - k8s_managed - taking an object from a kubectl ApplySet draws a warning.
        - k8s_managed - the plan names the claims, and a Namespace's or CRD's objects,
          that go with a deletion.
        - k8s_managed, k8s_info - ``wait_rules`` says when a kind is ready or has
          failed.
        - plan callback - a report name that ends in ``.html`` gets the whole plan
          as one page, which loads nothing, has a search, and works by keyboard, in
          light and dark, and on a phone.
        - plan callback - reports list the tasks of other modules that changed something
          or that check mode skipped, as ``uncovered``, and the reads that were deferred.
          The status line counts both, and the objects on hold.
        - plan callback - the Markdown starts with the releases' old and new versions,
          states once what several clusters share, and draws a stack's units as a
          Mermaid graph.
        - tenant_namespace role - ``cpu`` and ``memory`` may stand beside other keys
          of ``tenant_namespace_limits``.
      release_summary: Helm charts, kustomizations and whole stacks go through one
        plan, a whole playbook can be previewed, and the collection replaces kubernetes.core
        with one search and replace. Read the breaking changes before you upgrade.
      security_fixes:
        - A secret stays masked after any function of Jinja, Helm or kustomize, and
          after it has left the input. An object that is no Secret notes its secret
          fields in the annotation ``kubeplan.core/sensitive`` when it next changes.
        - Copies of a secret are masked in any annotation, encoded ones and embedded
          manifests too.
        - Errors about a missing file or an option's type or choice no longer quote
          a value that may be a secret.
        - Errors no longer quote the value of a connection option, which could be
          a kubeconfig or a key in base64.
        - Values from Ansible Vault are masked in plans, results, errors and reports,
          on every supported ansible-core. That covers inline values and whole files.
        - Variables, ConfigMap keys and chart values whose names say that they hold
          a credential are masked.
        - What is masked no longer depends on the order of the input.
        - helm_managed - the values of ``set_values`` stay off Helm's command line,
          and a chart's vaulted files stay out of the release's record.
        - k8s_export - a Secret's file that was encrypted with SOPS is no longer replaced
          by the plain text, or removed.
        - k8s_managed - a manifest that SOPS or Ansible Vault has encrypted as a whole
          file is masked, whatever its kind.
    fragments:
      - 0.2.0.yml
      - bytecode.yml
      - connecting.yml
      - drop-in.yml
      - dry-runs.yml
      - export-and-schemas.yml
      - fleets.yml
      - growth.yml
      - guards.yml
      - helm-hooks-and-history.yml
      - helm.yml
      - new-kinds.yml
      - ownership.yml
      - plan-id.yml
      - planned-cluster.yml
      - readiness-logs-logins.yml
      - review.yml
      - roles-as-manifests.yml
      - roles.yml
      - rollouts.yml
      - secrets.yml
      - sources.yml
      - speed.yml
      - stacks.yml
      - tls.yml
      - waiting.yml
    modules:
      - description: List the releases, bundles and stacks on a cluster
        name: deployed_info
        namespace: ''
      - description: Manage a Helm release as kubernetes.core.helm does, with a plan
        name: helm
        namespace: ''
      - description: Read a Helm release
        name: helm_info
        namespace: ''
      - description: Plan and apply a Helm release
        name: helm_managed
        namespace: ''
      - description: Add or remove a chart repository
        name: helm_repository
        namespace: ''
      - description: Render a chart as text or files
        name: helm_template
        namespace: ''
      - description: Manage Kubernetes objects as kubernetes.core.k8s does, with a
          plan
        name: k8s
        namespace: ''
      - description: Read a cluster's version and the kinds that it serves
        name: k8s_cluster_info
        namespace: ''
      - description: Copy files into a container, or out of it
        name: k8s_cp
        namespace: ''
      - description: Drain, cordon or uncordon a node
        name: k8s_drain
        namespace: ''
      - description: Run a command in a container
        name: k8s_exec
        namespace: ''
      - description: Change an object with a JSON Patch
        name: k8s_json_patch
        namespace: ''
      - description: Read the log of a Pod
        name: k8s_log
        namespace: ''
      - description: Return a Deployment or a DaemonSet to its previous Pod template
        name: k8s_rollback
        namespace: ''
      - description: Set the number of replicas of a workload
        name: k8s_scale
        namespace: ''
      - description: Manage a Service
        name: k8s_service
        namespace: ''
      - description: Check that what a task applied stays ready
        name: k8s_soak
        namespace: ''
      - description: Add taints to a node, or remove them
        name: k8s_taint
        namespace: ''
      - description: Lock the versions of a stack's charts
        name: stack_lock
        namespace: ''
      - description: Plan and apply charts and manifests as one stack
        name: stack_managed
        namespace: ''
    plugins:
      filter:
        - description: Divide hosts into the stages of a rollout
          name: in_stages
          namespace: null
        - description: Give the name that append\_hash makes for a ConfigMap or a
            Secret
          name: k8s_config_resource_name
          namespace: null
        - description: Merge dicts as a JSON merge patch does
          name: merge_patch
          namespace: null
        - description: Convert a role's variables as its argument spec says
          name: role_arguments
          namespace: null
        - description: Say what is wrong with a role's variables
          name: role_problems
          namespace: null
        - description: Set out what is deployed on several clusters as one table
          name: status_table
          namespace: null
        - description: Write a value into a YAML template
          name: to_field
          namespace: null
        - description: Show an Ansible warning from a template
          name: warn
          namespace: null
      lookup:
        - description: Read Kubernetes objects, or facts about the cluster
          name: k8s
          namespace: null
        - description: Build a kustomization
          name: kustomize
          namespace: null
        - description: Render manifests from a template that needs no quoting
          name: yaml_template
          namespace: null
    release_date: '2026-12-30'
