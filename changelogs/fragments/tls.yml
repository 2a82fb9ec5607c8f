---
bugfixes:
  - With OpenSSL 3.4 or later, an object that is too large fails with the server's reason on Python 3.9 too, and a
    connection that the server closes no longer breaks the next request on another.
