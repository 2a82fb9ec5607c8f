# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The connection options of every module and lookup."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  kubeconfig:
    description:
      - A kubeconfig as a path, several paths joined by C(:) or in a list, a dict, or its text.
      - Falls back to E(K8S_AUTH_KUBECONFIG), E(KUBECONFIG), C(~/.kube/config) and then the Pod's service account.
        With none of them and no O(host), the task fails; no default address is tried.
      - An empty value counts as not given, with a warning that names the cluster which is then used.
      - On a local task, a relative path is searched in C(files/), and the file may be vaulted.
    type: raw
  context:
    description: The kubeconfig context to use in place of the current one. Falls back to E(K8S_AUTH_CONTEXT).
    type: str
  host:
    description:
      - The API server's URL. Falls back to E(K8S_AUTH_HOST).
      - With credentials of its own and no O(kubeconfig) or O(context), no kubeconfig is read.
    type: str
  api_key:
    description: A bearer token. Falls back to E(K8S_AUTH_API_KEY).
    type: str
  username:
    description: The user name for HTTP basic authentication. Falls back to E(K8S_AUTH_USERNAME).
    type: str
  password:
    description: The password for HTTP basic authentication. Falls back to E(K8S_AUTH_PASSWORD).
    type: str
  validate_certs:
    description:
      - Whether to verify the server's certificate. Unless the kubeconfig says otherwise, it is verified.
      - Falls back to E(K8S_AUTH_VERIFY_SSL), with a warning when that turns verification off.
    type: bool
    aliases: [verify_ssl]
  ca_cert:
    description:
      - The CA certificate of the server, as a path or as PEM text. Falls back to E(K8S_AUTH_SSL_CA_CERT).
      - It is checked even if the kubeconfig has C(insecure-skip-tls-verify).
    type: str
    aliases: [ssl_ca_cert]
  client_cert:
    description: A client certificate, as a path or as PEM text. Falls back to E(K8S_AUTH_CERT_FILE).
    type: str
    aliases: [cert_file]
  client_key:
    description: The key of O(client_cert), as a path or as PEM text. Falls back to E(K8S_AUTH_KEY_FILE).
    type: str
    aliases: [key_file]
  proxy:
    description:
      - The URL of a proxy to the API server. Falls back to E(K8S_AUTH_PROXY), then the kubeconfig's C(proxy-url).
      - V(environment) follows E(HTTPS_PROXY) and E(NO_PROXY) as kubectl does. Otherwise they are not used.
    type: str
  no_proxy:
    description:
      - Comma-separated hosts, domains and CIDR ranges that are reached without O(proxy). A host or domain may have
        a port. Falls back to E(K8S_AUTH_NO_PROXY).
    type: str
  proxy_headers:
    description: Headers to send to the proxy.
    type: dict
    suboptions:
      proxy_basic_auth:
        description:
          - C(user:password) for C(Proxy-Authorization). Falls back to E(K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH).
        type: str
      basic_auth:
        description: C(user:password) for C(Authorization). Falls back to E(K8S_AUTH_PROXY_HEADERS_BASIC_AUTH).
        type: str
      user_agent:
        description: The C(User-Agent). Falls back to E(K8S_AUTH_PROXY_HEADERS_USER_AGENT).
        type: str
  persist_config:
    description:
      - Whether a token that a kubeconfig's C(auth-provider) refreshes is saved back to the file.
        Falls back to E(K8S_AUTH_PERSIST_CONFIG).
    type: bool
  impersonate_user:
    description: A user to act as. Falls back to E(K8S_AUTH_IMPERSONATE_USER).
    type: str
  impersonate_groups:
    description: Groups to act as. Falls back to E(K8S_AUTH_IMPERSONATE_GROUPS), which is comma-separated.
    type: list
    elements: str
  concurrency:
    description: The most requests in flight at once. A 429 from the server lowers it for a while.
    type: int
    default: 16
  request_timeout:
    description: Seconds to wait for the answer to one request before trying it again.
    type: float
    default: 40
  compat:
    description:
      - V(kubernetes.core) makes M(kubeplan.core.k8s_managed) follow C(kubernetes.core.k8s) in its defaults, results and
        wording. Options that the task sets still win.
      - The other modules accept it and need no adapting, so it can stand in C(module_defaults) for the whole group.
    type: str
    choices: [kubernetes.core]
requirements:
  - python >= 3.9
  - kubernetes >= 24.2.0
  - PyYAML
  - jsonpatch, only for a JSON patch and to scale, taint, drain or roll back
  - urllib3 >= 1.26
"""
