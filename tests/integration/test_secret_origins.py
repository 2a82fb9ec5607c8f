"""A secret is known by where it came from: through any template function, and after it has left the input."""

import base64
import gzip
import json
import random
import re

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from support.charts import Release
from support.playbooks import Playbooks, managed
from support.samples import config_map, deployment, obj, secret
from support.sealing import Repository

OLD, NEW = "amber&Thicket-2290/qz", "cobalt&Meadow-1177/xv"
VAULT = VaultLib([("default", VaultSecret(b"open"))])
NOTE = "kubeplan.core/sensitive"

# Each keeps enough of its input that the result cannot stand in a plan by chance.
SPRIG = [
    *("upper", "lower", "b64enc", "b32enc", "sha256sum", "toJson", "quote", "squote", "toYaml", "urlquery", "swapcase"),
    *("indent 2", "nindent 4", "trunc 14", "repeat 2", "snakecase", 'replace "-" "_"', 'printf "%x"', 'printf "<%s>"'),
    *('splitList "" | reverse | join ""', "wrap 12", 'dict "k" | toPrettyJson', "html", "substr 1 15"),
]
JINJA = [
    *("upper", "lower", "b64encode", "hash('sha256')", "to_json", "quote", "urlencode", "reverse", "title", "escape"),
    *("indent(2, true)", "replace('-', '_')", "list | join('.')", "regex_escape", "center(40)", "to_uuid", "comment"),
]


def chains(functions, seed, count=24):
    chance = random.Random(seed)
    return [" | ".join(chance.choices(functions, k=chance.randint(1, 4))) for _ in range(count)]


def made_of_the_secret(config):
    """The telling pieces of what the chains have made."""
    texts = [text for key, text in config["data"].items() if key.startswith("chain")]
    return {word for text in texts for word in re.findall(r"[^\s\"'\\]{8,}", text)}


def leaked(outputs, pieces):
    text = json.dumps(outputs)
    return sorted(piece for piece in pieces if json.dumps(piece)[1:-1] in text)


@pytest.fixture
def release(shop, tmp_path):
    return Release(shop, tmp_path)


@pytest.fixture
def repository(shop, tmp_path):
    made = Repository(tmp_path)
    shop.environ |= made.environ
    return made


@pytest.mark.parametrize(("seed", "origin"), list(enumerate(["sops", "name", "set_values", "lookup"])))
def test_no_chain_of_helm_s_functions_brings_a_secret_out(shop, release, repository, seed, origin):
    found = '(lookup "v1" "Secret" .Release.Namespace "login").data.word | b64dec'
    word = {"lookup": found, "name": ".Values.password"}.get(origin, ".Values.word")
    made = [f"{word} | {chain}" for chain in chains(SPRIG, seed)]
    fields = "".join(f"  chain{at}: {{{{ {each} | toJson }}}}\n" for at, each in enumerate(made))
    lines = "".join(f"    line{at}: {{{{ {each} | indent 4 | trim }}}}\n" for at, each in enumerate(made))
    head = (
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  text: |\n    size: {{ .Values.size }}\n"
    )
    notes = "Welcome.\n" + "".join(f"Try {{{{ {each} }}}}\n" for each in made)
    release.chart(files={"templates/settings.yaml": head + lines + fields, "templates/NOTES.txt": notes})

    def options(value, size):
        if origin == "lookup":
            shop.run(definition=secret(word=value))
        return {
            "sops": lambda: {"values_files": [repository.write("values.yaml", {"word": value}, "word")]},
            "set_values": lambda: {"set_values": [{"value": f"word={value}"}], "sensitive_values": ["word"]},
        }.get(origin, dict)() | {"values": {"size": size, **({"password": value} if origin == "name" else {})}}

    outputs, pieces = [], set()
    for value, size in ((OLD, "small"), (NEW, "large")):
        given = options(value, size)
        outputs += [release.preview(**given), release.run(**given)]
        assert outputs[-2]["plan"]["id"] == outputs[-1]["plan"]["id"]
        pieces |= {value, *made_of_the_secret(shop.get(config_map()))}
    outputs += [release.info(), release.preview(revision=1)]
    release.chart(config_map(text="size: large\nnothing: else\n"))
    outputs.append(release.run())

    assert len(pieces) > 30
    assert leaked([outputs, shop.progress], pieces) == []
    assert re.search(r"- size: small\n(.*\n)* *\+ size: large\n *\+ line0: \(sensitive, changed\)", outputs[2].text)
    assert outputs[1]["stdout"].startswith("Welcome.\nTry ")


def test_if_a_chart_refuses_the_stand_in_all_that_values_reach_is_masked(release):
    check = '{{ if not (hasPrefix "amber" .Values.password) }}{{ fail "no" }}{{ end }}'
    release.chart(config_map(a=check + "{{ .Values.password | upper }}", b="fixed", c="{{ .Values.size }}"))

    preview = release.preview(values={"password": OLD, "size": "large"})

    assert [change["after"] for change in preview.only["changes"] if change["path"].startswith("data.")] == [
        "(sensitive)",
        "fixed",
        "large",
    ]


def test_a_value_that_leaves_a_release_which_helm_made_may_have_been_encrypted(release):
    release.chart(config_map(a='{{ .Values.address | default "none" | upper }}', size="{{ .Values.size }}"))
    release.helm("install", "shop", release.chart_folder, f"--set=address={OLD},size=smallest")

    preview = release.preview(values={"size": "largest"})

    assert leaked(preview, [OLD, OLD.upper()]) == []
    assert "smallest -> largest" in preview.text


def test_a_mask_is_not_taken_for_a_value(shop, release):
    release.chart(secret(password="{{ .Values.password }}"))
    release.run(values={"password": OLD})
    read = release.info()["status"]

    assert "reveal_secrets" in release.refused(values=read["values"])
    assert "reveal_secrets" in shop.refused(definition=read["manifest"])


@pytest.mark.parametrize("options", [{}, {"apply": False}, {"force": True}], ids=["managed", "merged", "forced"])
def test_an_encrypted_value_stays_masked_when_it_leaves_the_input(shop, repository, options):
    def source(sealed=None, **data):
        return {"src": repository.write("settings.yaml", config_map(**data), sealed), **options}

    outputs = [
        shop.converge(**source(colour="red")),
        shop.converge(**source("^(hook|other)$", colour="red", hook=OLD, other=NEW)),
        shop.converge(**source(colour="blue", other="none")),
        shop.preview(**source(colour="blue"), state="absent", diff_format="objects"),
    ]

    assert leaked(outputs, [OLD, NEW]) == []
    assert outputs[1].changes == {("add", "data.hook"), ("add", "data.other")}
    assert "red -> blue" in outputs[2].text
    assert (NOTE in shop.get(config_map())["metadata"]["annotations"]) == ("apply" in options)


def test_only_the_secret_lines_of_a_generated_text_are_masked_also_once_they_are_gone(shop, repository):
    generator = {"name": "settings", "files": ["app.yaml"], "options": {"disableNameSuffixHash": True}}
    folder = repository.write("app/kustomization.yaml", {"configMapGenerator": [generator]}).parent

    def converge(sealed, **content):
        repository.write("app/app.yaml", content, sealed)
        return shop.converge(kustomize=folder)

    outputs = [
        converge("^(pin|key)$", size="small", pin=47, key=f"first\n{OLD}\n"),
        converge("^(pin|key)$", size="large", pin=47, key=f"first\n{NEW}\n"),
    ]
    repository.write("app/app.yaml", {"size": "huge", "pin": 0})
    outputs.append(shop.preview(kustomize=folder))
    stored = shop.get(config_map())["data"]["app.yaml"]
    shop.edit(config_map(), {"data": {"app.yaml": f"a: 1\nb: 2\nc: 3\nd: 4\ne: 5\n{stored}"}})
    outputs.append(shop.preview(kustomize=folder))

    assert leaked(outputs, [OLD, NEW, "pin: 47"]) == []
    assert all(line in outputs[1].text for line in ("- size: small", "+ size: large", "  pin: (sensitive)"))
    assert all(line in outputs[2].text for line in ("- size: large", "+ size: huge", "+ pin: 0"))


def test_the_order_of_the_input_plays_no_part(shop):
    def objects(word):
        return [deployment(env=[{"name": "DATABASE", "value": f"db://{word}@db"}]), secret(password=word)]

    shop.run(definition=objects(OLD))
    forwards, backwards = (shop.preview(definition=objects(NEW)[::step]) for step in (1, -1))

    assert leaked([forwards, backwards], [OLD, NEW]) == []
    assert forwards["plan"]["id"] == backwards["plan"]["id"]


def test_a_name_that_says_so_is_enough(shop):
    env = {"DB_PASSWORD": OLD, "USE_TOKEN": "true", "TLS_SECRET": "web-tls", "API_TOKEN": "/run/secrets/token"}
    workload = deployment(env=[{"name": name, "value": value} for name, value in env.items()])

    preview = shop.preview(definition=[workload, config_map(apiKey=NEW)])

    assert leaked(preview, [*env.values(), NEW]) == sorted([*env.values()][1:])


def inline(name, value):
    return f"{name}: !vault |\n  " + VAULT.encrypt(value).decode().replace("\n", "\n  ") + "\n"


@pytest.fixture
def ansible(shop, tmp_path):
    made = Playbooks(shop.plane, tmp_path / "project")
    made.write("password", "open")
    return made


def play(ansible, shop, tasks, *flags, **keywords):
    """All that the run prints, returns and reports."""
    reports = [ansible.folder / name for name in ("plan.md", "plan.json", "plan.html")]
    env = {"ANSIBLE_CALLBACKS_ENABLED": "kubeplan.core.plan", "KUBEPLAN_REPORT": ",".join(map(str, reports))}
    defaults = {"group/kubeplan.core.k8s": {"namespace": shop.namespace}}
    played = ansible.play(tasks, "--diff", *flags, env=env, module_defaults=defaults, **keywords)
    ours = [result for result in played.results if "plan" in result or result.get("failed")]
    return played, [played.text, ours, *(report.read_text() for report in reports)]


def test_no_chain_of_jinja_filters_brings_a_vaulted_value_out(shop, ansible):
    origins = ["inline", "whole", "included", "listed.items_[0]", "via", "item", "fact", "lookup('file', 'key')"]
    origins += ["hostvars.localhost.inline", "lookup('template', 'word.j2')"]
    ansible.write("templates/word.j2", "{{ whole }}")
    words = [f"{OLD}{at}{NEW}" for at in range(5)]
    ansible.write(
        "group_vars/all/inline.yml", "".join(inline(f"unused{n}", NEW) for n in range(3)) + inline("inline", words[0])
    )
    ansible.write(
        "whole.yml", VAULT.encrypt(json.dumps({"whole": words[1], "listed": {"items_": [words[2]]}, "pin": 47}))
    )
    ansible.write("vars/included.yml", VAULT.encrypt(f"included: {words[3]}"))
    ansible.write("files/key", VAULT.encrypt(words[4]))
    made = [f"{origins[at % len(origins)]} | {chain}" for at, chain in enumerate(chains(JINJA, 1, 30))]
    data = {f"chain{at}": f"{{{{ {each} | string | trim('\"') }}}}." for at, each in enumerate(made)}
    data |= {"pin": "p{{ pin + 1 }}", "size": "{{ size | upper }}"}
    text = "".join(f"  chain{at}: {{{{ {each} | string | to_json }}}}\n" for at, each in enumerate(made))
    head = "kind: ConfigMap\napiVersion: v1\nmetadata: {name: templated}\ndata:\n  size: {{ size | upper }}\n"
    ansible.write("templates/settings.j2", head + text)
    once = {"loop": ["{{ inline }}"], "loop_control": {"label": "one"}}
    tasks = [
        {"include_vars": "included.yml"},
        {"set_fact": {"fact": "db://{{ whole }}@db"}},
        managed("inline", definition=config_map(**data)) | once,
        managed("template", template="settings.j2") | once | {"async": 60, "poll": 1},
    ]
    variables = {"vars": {"size": "large", "via": "x{{ whole }}"}, "vars_files": ["whole.yml"]}

    played, outputs = play(ansible, shop, tasks, "--vault-password-file=password", **variables)

    results = [played[task]["results"][0] for task in ("inline", "template")]
    # Ansible itself hands a loop's item to callbacks.
    outputs[1] = [{key: value for key, value in result.items() if key != "item"} for result in results]
    pieces = made_of_the_secret(shop.get(config_map())) | made_of_the_secret(shop.get(config_map("templated")))
    assert len(pieces) > 25
    assert leaked(outputs, [*pieces, "p48"]) == []
    assert played.text.count("data.size: LARGE") == 2


def test_secrets_are_followed_without_a_vault_and_no_lookup_runs_twice(shop, ansible, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "quince-ladder-18")
    shop.run(definition=secret(word=OLD))
    data = {
        "a": "{{ read.resources[0].data.word | b64decode | upper }}",
        "b": "{{ db_password | upper }} {{ lookup('pipe', 'echo ran >> runs; echo tail') }}",
        "c": "{{ lookup('password', 'stored chars=ascii_lowercase') | upper }}",
        "d": "{{ lookup('pipe', 'echo public') }}",
        "e": "{{ lookup('env', 'SHOP_TOKEN') | b64encode }}",
        "f": "size: {{ lookup('pipe', 'echo large') }}\nword: {{ db_password | lower }}\n",
    }
    tasks = [
        {"kubeplan.core.k8s_info": {"kind": "Secret", "name": "login"}, "register": "read"},
        managed("write", definition=config_map(**data)),
    ]

    played, outputs = play(ansible, shop, tasks, vars={"db_password": NEW})

    stored = shop.get(config_map())["data"]
    assert leaked(outputs, [stored["a"], NEW.upper(), stored["c"], stored["e"], NEW.lower()]) == []
    assert "data.d: public" in played.text
    assert "size: large" in played.text
    assert (ansible.folder / "runs").read_text() == "ran\n"


def test_a_vault_reaches_every_unit_of_a_stack_and_the_errors_of_any_task(shop, release, ansible):
    ansible.write("vault.yml", VAULT.encrypt(json.dumps({"word": OLD, "size": "4"})))
    ansible.write("templates/unit.j2", json.dumps(config_map("templated", a="{{ word | upper }}")))
    release.chart(config_map("chart", a="{{ .Values.a | b32enc }}", b="{{ .Values.b | b32enc }}"))
    chart = {"chart_ref": release.chart_folder, "namespace": shop.namespace, "values": {"a": "{{ word | lower }}"}}
    units = {
        "templated": {"template": "unit.j2", "namespace": shop.namespace},
        "written": {"definition": config_map(size="4", b="INLINE"), "namespace": shop.namespace},
        "chart": chart | {"set_values": [{"value": "b={{ word | reverse }}"}]},
    }
    stack = {"name": "platform", "namespace": shop.namespace, "units": units}
    command = {"namespace": shop.namespace, "pod": "{{ word | hash('md5') }}", "command": "true"}
    tasks = [
        {"kubeplan.core.stack_managed": stack},
        {"name": "exec", "kubeplan.core.k8s_exec": command, "ignore_errors": True},
        {
            "name": "text",
            "kubeplan.core.helm_template": {"chart_ref": release.chart_folder, "values": {"a": "{{ word }}", "b": "b"}},
        },
        {"name": "file", "kubeplan.core.k8s_managed": {"src": "{{ word | hash('md5') }}.yaml"}, "ignore_errors": True},
    ]
    playbook = ansible.write("playbook.yml", [{"hosts": "localhost", "gather_facts": False, "tasks": tasks}])
    typed = inline("b", "quince").replace("\n", "\n" + " " * 16)
    playbook.write_text(re.sub("b: INLINE", typed, playbook.read_text()))

    played = ansible.run(playbook, "--diff", "--vault-password-file=password", "-e@vault.yml", env=release.variables)

    assert shop.get(config_map())["data"] == {"size": "4", "b": "quince"}
    made = [*shop.get(config_map("chart"))["data"].values(), OLD.upper(), OLD.lower(), "quince"]
    assert leaked([played.text, played.results], made) == []
    assert 'data.size: "4"' in played.text
    assert "(sensitive)" in played["exec"]["msg"]
    assert "(sensitive)" in played["file"]["msg"]


def test_vaulted_files_and_public_values_of_a_reviewed_run(shop, release, ansible):
    public = {"server": shop.plane.url, "place": shop.namespace, "label": "settings", "count": 1, "word": OLD}
    ansible.write("vault.yml", VAULT.encrypt(json.dumps(public)))
    ansible.write("files/whole.yaml", VAULT.encrypt(json.dumps(config_map("whole", a=NEW))))
    chart = config_map("chart", a="{{ .Values.a | b32enc }}", size="{{ .Values.size }}")
    release.chart(chart, files={"values-production.yaml": VAULT.encrypt(f"password: {NEW}")})
    shop.run(definition=config_map(colour="red1", word="none"))
    login = {"host": "{{ server }}", "api_key": "admin-token", "ca_cert": shop.plane.ca, "namespace": "{{ place }}"}
    wanted = obj("v1", "ConfigMap", "{{ label }}", data={"colour": "blue", "word": "{{ word }}"})
    tasks = [
        managed("file", src="whole.yaml", **login),
        managed("variables", definition=wanted, **login),
        {"name": "chart", "kubeplan.core.helm_managed": release.options(values={"a": "{{ word | upper }}", "size": 3})},
    ]
    flags, keywords = ["--vault-password-file=password", "-e", "@vault.yml"], {"environment": release.variables}

    _played, outputs = play(ansible, shop, tasks, "--check", *flags, **keywords)
    run = ansible.play(tasks, *flags, env={"KUBEPLAN_EXPECT_REPORT": "plan.json"}, **keywords)

    encoded = shop.get(chart)["data"]["a"]
    assert leaked([outputs, run.results], [OLD, NEW, OLD.upper(), encoded]) == []
    assert shop.get(config_map())["data"] == {"colour": "blue", "word": OLD}
    record = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(release.secrets()[0]["data"]["release"]))))
    assert not record["chart"].get("files")
    assert NEW.partition("&")[2] not in json.dumps(record)
