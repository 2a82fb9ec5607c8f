import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._connection.addresses import bypasses_proxy, proxy_variable

NAMED = "https://api.example.com:6443"


@pytest.mark.parametrize(
    ("server", "no_proxy", "bypassed"),
    [
        *((NAMED, entry, True) for entry in ("*", "example.com", ".example.com", "*.example.com", ".api.example.com")),
        *((NAMED, entry, True) for entry in ("x, API.example.com", "api.example.com:6443", ".example.com:6443")),
        *((NAMED, entry, False) for entry in ("", ",", "ample.com", "api.example.com:443", ":6443", "10.0.0.0/8")),
        ("https://api.example.com", "api.example.com:443", True),
        ("http://api.example.com", "api.example.com:443", False),
        *(("https://10.1.2.3:6443", entry, True) for entry in ("10.1.2.3", "10.1.2.3:6443", "10.0.0.0/8")),
        *(("https://10.1.2.3:6443", entry, False) for entry in ("10.1.2.3:1", "11.0.0.0/8", "fd00::/8")),
        *(("https://[fd00::1]:6443", entry, True) for entry in ("fd00::1", "[fd00:0::1]:6443", "fd00::/8")),
        ("https://[fd00::1]:6443", "[fd00::1]:443", False),
    ],
)
def test_no_proxy(server, no_proxy, bypassed):
    assert bypasses_proxy(server, no_proxy) == bypassed


@pytest.mark.parametrize(
    ("server", "environ", "variable"),
    [
        (NAMED, {"HTTPS_PROXY": "a", "https_proxy": "b"}, "HTTPS_PROXY"),
        (NAMED, {"HTTPS_PROXY": "", "https_proxy": "b"}, "https_proxy"),
        (NAMED, {"HTTP_PROXY": "a", "ALL_PROXY": "b"}, None),
        ("http://api.example.com", {"HTTP_PROXY": "a", "HTTPS_PROXY": "b"}, "HTTP_PROXY"),
        (NAMED, {"HTTPS_PROXY": "a", "no_proxy": "example.com:6443"}, None),
        (NAMED, {"HTTPS_PROXY": "a", "NO_PROXY": "other", "no_proxy": "*"}, "HTTPS_PROXY"),
        (NAMED, {"HTTPS_PROXY": "a", "NO_PROXY": ".api.example.com"}, "HTTPS_PROXY"),
        *((f"https://{host}", {"HTTPS_PROXY": "a"}, None) for host in ("localhost", "127.0.0.2", "[::1]")),
    ],
)
def test_the_environments_proxy(server, environ, variable):
    assert proxy_variable(server, environ) == variable
