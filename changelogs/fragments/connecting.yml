---
minor_changes:
  - "``proxy: environment`` follows ``HTTPS_PROXY`` and ``NO_PROXY`` as kubectl does. Without it, a failed connection says that the variable was not used."
  - An empty ``kubeconfig``, ``context`` or ``host`` draws a warning that names the cluster which is used, and so does a token that is sent over plain HTTP.
  - A redirect to the same request at the same server is followed. Any other is named in the error.
  - All requests go through urllib3 1.26 or later.
bugfixes:
  - A CA that the task or the kubeconfig names is checked, even beside ``insecure-skip-tls-verify``. The option ``ca_cert`` outranks ``K8S_AUTH_VERIFY_SSL``.
  - A proxy's own 404 no longer counts as a missing object or kind, and its error page is shown as one line.
  - "``no_proxy`` understands ports and ignores letter case, and a SOCKS5 proxy resolves the server's name."
  - A kubeconfig's ``as-user-extra`` is sent, and its ``token`` is used when its ``tokenFile`` is missing or empty.
  - In a Pod, a ``~/.kube/config`` that names no cluster no longer hides the service account.
  - A credential plugin that gives no credential, or does not finish, is quoted.
  - Objects of aggregated APIs that create nothing by a server-side apply, such as Calico's and OpenShift's Projects, are created.
    An ordinary OpenShift account gets its Project through a ProjectRequest.
  - Check mode no longer sends a ProjectRequest, which OpenShift carries out even as a dry run.
security_fixes:
  - Errors no longer quote the value of a connection option, which could be a kubeconfig or a key in base64.
