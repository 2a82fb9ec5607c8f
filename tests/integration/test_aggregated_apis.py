"""APIs that create objects in their own way. A CRD stores the objects, and the proxy gives those APIs' answers."""

import pytest

from support import proxy
from support.samples import crd, gadget, obj
from support.workshop import eventually

OPENSHIFT = "project.openshift.io"
PROJECTS = f"/apis/{OPENSHIFT}/v1/projects"


def refusal(code, message, **details):
    return proxy.answer(code, {"kind": "Status", "code": code, "message": message, "details": details})


def is_apply(request):
    return "apply-patch" in request.headers["Content-Type"]


def applies_anew(request):
    return is_apply(request) and request.json()["metadata"].get("resourceVersion") == "1"


@pytest.mark.parametrize(
    "refuse",
    [
        refusal(500, "error with field Metadata.ResourceVersion = '1' (field must not be set for a Create request)"),
        refusal(404, 'gadgets "one" not found', name="one"),
        refusal(415, "the body of the request was in an unknown format"),
    ],
    ids=["resourceVersion", "only what exists", "no apply"],
)
def test_an_api_that_creates_nothing_by_an_apply(shop, gate, refuse):
    shop.run(definition=crd(shop.group), wait=True)
    gate.reset()
    gate.on(applies_anew, refuse, times=None)
    wanted = gadget(shop.group, size=1, colour="red")

    assert shop.converge(definition=wanted).actions == {"Gadget one": "create"}
    assert [entry["operation"] for entry in shop.get(wanted)["metadata"]["managedFields"]] == ["Apply"]
    assert sum(map(applies_anew, gate.requests)) == 2
    assert shop.converge(definition=gadget(shop.group, size=1)).changes == {("remove", "spec.colour")}


@pytest.fixture
def openshift(shop, gate):
    """As an ordinary account sees it. Returns a Project that does not exist yet."""
    definitions = [crd(OPENSHIFT, kind=kind, scope="Cluster") for kind in ("Project", "ProjectRequest")]
    shop.run(definition=definitions, wait=True)
    shown = {"annotations": {"openshift.io/display-name": "Shop"}}
    project = obj(f"{OPENSHIFT}/v1", "Project", shop.namespace, shown)
    eventually(lambda: shop.url({**project, "kind": "ProjectRequest"}))

    def is_forbidden(request):
        if request.path == PROJECTS:
            return request.method == "POST"
        return request.path.startswith(f"{PROJECTS}/") and not shop.get(project)

    def grant(exchange):
        request = exchange.record.json()
        annotations = {"openshift.io/display-name": request.get("displayName", ""), "openshift.io/requester": "me"}
        made = shop.create(obj(f"{OPENSHIFT}/v1", "Project", shop.namespace, {"annotations": annotations}), "openshift")
        proxy.answer(201, made)(exchange)

    def without_get(discovery):
        for group in discovery["items"]:
            for resource in group["versions"][0].get("resources", []):
                if resource["resource"] == "projectrequests":
                    resource["verbs"] = ["create", "list"]

    gate.on(is_forbidden, refusal(403, 'User "me" cannot get resource "projects"'), times=None)
    gate.on(lambda request: request.method == "POST" and request.path.endswith("/projectrequests"), grant, times=None)
    gate.on(lambda request: request.path == "/apis", proxy.rewrite(without_get), times=None)
    return project


def test_an_ordinary_account_requests_its_project(shop, openshift):
    labelled = {**openshift, "metadata": {**openshift["metadata"], "labels": {"team": "a"}}}
    for attempt in (shop.preview, shop.run):
        assert "can only request a Project" in attempt(definition=labelled, fails=True)["msg"]

    preview = shop.converge(definition=openshift)

    assert (preview.only["action"], preview.only["verified"]) == ("create", "schema")
    assert shop.get(openshift)["metadata"]["annotations"]["openshift.io/display-name"] == "Shop"


def test_a_preview_sends_no_project_request(shop, gate, openshift, tmp_path):
    shop.environ["KUBEPLAN_CACHE_DIR"] = str(tmp_path)
    gate.requests.clear()

    assert shop.preview(definition={**openshift, "kind": "ProjectRequest"})["changed"]
    assert {request.method for request in gate.requests} == {"GET"}
