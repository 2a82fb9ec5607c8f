"""plan.html, in a real Chromium."""

import pytest

from ansible_collections.kubeplan.core.plugins.plugin_utils._reports.page import as_page
from ansible_collections.kubeplan.core.plugins.plugin_utils._reports.run_report import TaskRun
from support.browser import PROGRAM, Browser
from support.reports import change, entry, everywhere, plan, risk, run_of, upgrade

pytestmark = pytest.mark.skipif(not PROGRAM, reason="needs chromium on PATH, or KUBEPLAN_CHROMIUM")

HOSTILE = "</pre></script></style>\"'><img src=x onerror=alert(1)>{{7*7}}"
VISIBLE = "[...document.querySelectorAll('{}')].filter(e => e.checkVisibility()).map(e => e.textContent)"
SHOWN = VISIBLE.format(".subject b")
# The least contrast of any text with what lies behind it, as WCAG defines that.
CONTRAST = """(() => {
  const pen = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
  const light = (...colours) => {
    for (const colour of colours) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(v => ((v / 255 + .055) / 1.055) ** 2.4);
    return .2126 * r + .7152 * g + .0722 * b + .05;
  };
  const behind = e => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
  const texts = [...document.body.querySelectorAll(':not(script, option)')].filter(e => e.firstChild?.data?.trim());
  const ratios = texts.map(e => light(getComputedStyle(e).color) / light(...behind(e)));
  return [Math.min(...ratios.map(ratio => Math.max(ratio, 1 / ratio))), light(...behind(document.body))];
})()"""


def fleet():
    def shop(host):
        image = change(
            "spec.template.spec.containers[name=app].image", "registry.example.com/a:1", "registry.example.com/a:2"
        )
        text = change('data["app.yaml"]', "a: 1\nb: 2\n", "a: 1\nb: turquoise\n", "kubectl-edit")
        objects = [
            *(entry("create", f"plain-{n}", change("data.a", None, "x" * 300)) for n in range(8)),
            entry("update", "settings", text, change("data.region", "none", f"{host}ern")),
            entry("update", "web", image, kind="Deployment"),
            *[entry("held", "limits", change("data.most", "5", "1"), note="incident 4471")] * (host == "west"),
            entry("delete", "old"),
        ]
        risks = [risk("delete", "old", "is deleted"), risk("image", "web", "changes an image", "Deployment")]
        return plan(*objects, risks=risks, warnings=["is deprecated"], **upgrade("shop", "1.0.0", "1.1.0"))

    plans = {host: shop(host) for host in ("east", "south", "west")}
    return run_of({"Shop": {**plans, "staging": plan(entry("unchanged", "web"))}}).data(failed_hosts=["down"])


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("chromium")) as running:
        yield running


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report. Afterwards the page must have asked for nothing, and logged no error."""

    def open_page(report, **how):
        (tmp_path / "plan.html").write_text(as_page(report), encoding="utf-8")
        browser.open(tmp_path / "plan.html", **how)
        return browser

    yield open_page
    asked = {request["request"]["url"] for request in browser.seen("Network.requestWillBeSent")}
    assert asked <= {(tmp_path / "plan.html").as_uri(), "data:,"}
    assert browser.seen("Log.entryAdded") + browser.seen("Runtime.exceptionThrown") == []


def test_risks_lead_and_like_clusters_share_a_column(opened):
    page = opened(fleet())
    assert page.ask("[...document.querySelectorAll('main > section')].map(s => s.id)")[:2] == ["risks", "overview"]
    assert page.ask(SHOWN)[:2] == ["shop/old", "shop/web"]
    rows = page.ask("[...document.querySelector('.matrix').rows].map(row => [...row.cells].map(c => c.innerText))")
    cells = dict(zip(*rows))
    assert (cells["down"], cells["staging"]) == ("not run", "no change")
    assert "1.0.0 → 1.1.0" in cells["east, south"]
    assert ("held" in cells["west"], "held" in cells["east, south"]) == (True, False)


def test_the_keyboard_searches_moves_and_opens(opened):
    page = opened(fleet())
    page.press("/", *"TURQ")
    assert page.ask(SHOWN) == ["shop/settings"]
    page.press("Enter", "Enter")
    assert "b: turquoise" in page.ask("document.activeElement.parentElement.innerText")
    page.press("/", *" nowhere")
    assert (page.ask(SHOWN), page.ask("nothing.checkVisibility()")) == ([], True)
    page.press("Escape", "Enter", "j", "j", "k")
    assert "shop/web" in page.ask("document.activeElement.innerText")


def test_one_cluster_can_be_picked_and_a_link_shows_what_the_filter_hides(opened):
    page = opened(fleet())
    page.press("/", "Tab", "Tab", "e", "Tab", "Enter")
    text = page.ask(VISIBLE.format(".field") + ".join()")
    assert ("eastern" in text, "western" in text, "shop/limits" in page.ask(SHOWN)) == (True, False, False)
    page.press("/", *"plain")
    page.ask("document.querySelector('#risk-delete a').focus()")
    page.press("Enter")
    assert page.ask("document.querySelector(':target').checkVisibility()")


def test_it_reads_without_scripts(opened):
    page = opened(fleet(), scripts=False, size=(1280, 3000))
    assert not page.ask("filters.checkVisibility()")
    assert len(page.ask(SHOWN)) == 12
    page.ask("[...document.querySelectorAll('summary')].find(s => s.textContent.includes('shop/limits')).focus()")
    page.press("Enter")
    assert "data.most" in page.ask("document.activeElement.parentElement.innerText")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_phone_and_is_legible_in_both_schemes(opened, scheme):
    page = opened(fleet(), size=(340, 6000), scheme=scheme)
    page.ask("document.querySelectorAll('details').forEach(d => d.open = true)")
    page.painted()
    edges = "[...document.querySelectorAll('body :not(.unseen)')].map(e => e.getBoundingClientRect().right)"
    assert page.ask(f"Math.max(...{edges})") <= 340
    contrast, background = page.ask(CONTRAST)
    assert contrast >= 4.5
    assert (background > 0.5) == (scheme == "light")
    page.ask("theme.click()")
    assert (page.ask(CONTRAST)[1] > 0.5) == (scheme == "dark")


def test_names_and_values_stay_text(opened):
    x = HOSTILE
    changes = [change(x, x, x + "b", x), change(x, None, f"{x}\n{x}"), change("data.turned", "a\u202eb", None)]
    taken, kept = [{"kind": x, "namespace": x, "name": x}], [{"path": x}]
    odd = entry("update", x, *changes, kind=x, namespace=x, note=x, unit=x, takes=taken, undeclared=kept, defines=x)
    more = {"units": [{"name": x, "action": x, "needs": []}], "phases": [{"title": x, "objects": 1, "waits": True}]}
    made = plan(
        odd, risks=[risk("rbac", x, x, x, x)], warnings=[x], server=x, id=x, **upgrade(x, x, x + "b", x), **more
    )
    run = run_of({x: everywhere(made, [x, "b"])})
    run.add_uncovered(TaskRun(x, x, x))
    run.add(TaskRun(x, "c", "k8s_managed"), {"failed": True, "msg": x, "tolerated": []})

    page = opened(run.data())

    assert page.ask("document.querySelectorAll('img, [onerror], script, style').length") == 2
    text = page.ask("document.body.textContent")
    assert text.count(HOSTILE) == text.count("onerror") - text.count("\\\"'><img") > 20
    assert "\u202e" not in text


def test_the_search_reaches_each_of_five_thousand_objects(opened):
    objects = [entry("update", f"web-{n}", change("data.owner", "none", f"team{n}x")) for n in range(5000)]
    page = opened(run_of({"All": {"a": plan(*objects)}}).data())
    page.press("/", *"m4999x")
    page.painted()
    assert page.ask(SHOWN) == ["shop/web-4999"]
    assert page.ask("document.querySelector('.part').offsetHeight") < 200
