---
bugfixes:
  - With urllib3 1.26, a server that is given by its IP address can be reached through a proxy, and that address is
    checked against its certificate.
  - An HTTPS proxy may be signed by a CA in ``ca_cert`` or the kubeconfig. A refused one is named as the cause.
  - With OpenSSL 3.4 or later, an object that is too large fails with the server's reason on Python 3.9 too, and a
    connection that the server closes no longer breaks the next request on another.
