import json

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._cluster.answers import ApiError
from ansible_collections.kubeplan.core.plugins.module_utils._wire.messages import Response

AUDITED = {"audit-id": "1"}
UNKNOWN = "the server could not find the requested resource"


def status(message, **details):
    return json.dumps({"kind": "Status", "reason": "NotFound", "message": message, "details": details})


@pytest.mark.parametrize(
    ("body", "headers", "has_audit_ids", "missing"),
    [
        (status('secrets "a" not found', name="a"), {}, True, "object"),
        (status(UNKNOWN), {}, True, "kind"),
        (status(UNKNOWN, name="a"), {}, True, "kind"),
        ("404 page not found\n", AUDITED, True, "kind"),
        ("404 page not found\n", {}, False, "kind"),
        ("404 page not found\n", {}, True, None),
        ("<html>Not Found</html>", {}, False, None),
        ("<html>Not Found</html>", AUDITED, True, None),
        ('{"message": "no Route matched", "details": {"name": "a"}}', {}, False, None),
        ("", {}, False, None),
    ],
)
def test_only_the_servers_own_404_says_that_something_is_missing(body, headers, has_audit_ids, missing):
    error = ApiError.of(Response(404, headers, body.encode()), has_audit_ids=has_audit_ids)

    assert (error.is_not_found, error.is_unknown_path) == (missing == "object", missing == "kind")
    assert error.is_race_on("a") == (missing == "object")
    assert ("not the API server's own answer" in str(error)) == (missing is None)


@pytest.mark.parametrize(
    ("page", "line"),
    [
        ("<html>\n<head><style>p {}</style><title>502 Bad\n Gateway</title></head><p>nginx", "502 Bad Gateway"),
        ("<script>\nlet a = 1 < 2</script>\n<h1>Access</h1>\r\n<p>denied &amp; logged", "Access denied & logged"),
        ("upstream\x1b down\n", "upstream down"),
        ("x" * 100_000, "x" * 200 + " [cut]"),
    ],
    ids=["title", "words", "text", "long"],
)
def test_a_proxys_page_takes_one_short_line(page, line):
    assert ApiError.of(Response(502, {}, page.encode())).message == line
