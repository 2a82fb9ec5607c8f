import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._helm.chart import Chart
from ansible_collections.kubeplan.core.plugins.module_utils._helm.varying import may_vary


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("templates/a.yaml", "a: {{ .Values.a | toYaml | sha256sum }}", False),
        ("templates/a.yaml", 'a: {{ (lookup "v1" "Secret" "shop" "db").data.a }}', False),
        ("README.md", "Set the values now.", False),
        ("templates/a.yaml", "a: {{randAlphaNum 8}}", True),
        ("templates/a.yaml", "a: {{ tpl .Values.a . }}", True),
        ("templates/a.yaml", 'a: {{ printf "}}" | bcrypt }}', True),
        ("templates/a.yaml", 'a: {{ keys .Values.a | join "," }}', True),
        ("templates/a.yaml", 'a: {{ .Capabilities.APIVersions.Has "v1" }}', False),
        ("templates/a.yaml", "a: {{ first .Capabilities.APIVersions }}", True),
        ("charts/db/templates/_helpers.tpl", '{{ define "ca" }}{{ (genCA "a" 1).Cert }}{{ end }}', True),
    ],
)
def test_a_chart_is_rendered_twice_unless_it_cannot_vary(path, text, expected):
    assert may_vary(Chart({path: text.encode()})) == expected
