"""Writes docs/reference from ansible-doc. With --check, fails if what is there differs."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "docs" / "reference"
COLLECTION = "kubeplan.core"
SOURCES = {
    "module": "plugins/modules/[a-z]*.py",
    "lookup": "plugins/lookup/[a-z]*.py",
    "filter": "plugins/filter/[a-z]*.yml",
    "callback": "plugins/callback/[a-z]*.py",
    "role": "roles/[a-z]*",
}
NOTICE = "<!-- Generated from ansible-doc by `make reference`. Edit the plugin or the role instead. -->"
MARKUP = re.compile(r"\b(RV|[OVE])\(((?:\\.|[^)\\])*)\)|\b([BCILMPU])\(([^)]*)\)|([<>|*\\])")


def documentation(kind: str) -> dict[str, Json]:
    names = [f"{COLLECTION}.{path.stem}" for path in sorted(ROOT.glob(SOURCES[kind]))]
    command = [Path(sys.executable).with_name("ansible-doc"), "--json", "--type", kind, *names]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    found = json.loads(done.stdout or "{}")
    if missing := [name for name in names if name not in found]:
        sys.exit(f"{done.stderr}ansible-doc has nothing for {', '.join(missing)}.")
    return {name: {"doc": found[name]["entry_points"]["main"]} if kind == "role" else found[name] for name in names}


def markdown(text: str) -> str:
    def convert(found: re.Match[str]) -> str:
        if found[5]:
            return f"\\{found[5]}"
        tag, content = (found[1], re.sub(r"\\(.)", r"\1", found[2])) if found[1] else (found[3], found[4])
        if tag in ("M", "P"):
            name = content.partition("#")[0]
            return f"[`{name}`]({page_name(name)})" if name.startswith(COLLECTION) else f"`{name}`"
        if tag == "L":
            return "[{}]({})".format(*map(str.strip, content.rsplit(",", 1)))
        return {"B": f"**{content}**", "I": f"*{content}*", "U": f"<{content}>"}.get(tag, f"`{content}`")

    return MARKUP.sub(convert, text)


def paragraphs(text: str | list[str] | None) -> list[str]:
    return [markdown(part) for part in ([text] if isinstance(text, str) else text or [])]


def literal(value: Any) -> str:
    return f"`{value if isinstance(value, str) and value else json.dumps(value)}`"


def rows(fields: Json, prefix: str = "") -> Iterator[str]:
    for name, field in fields.items():
        kind = field.get("type", "str") + (f" of {field['elements']}" if field.get("elements") else "")
        facts = {
            "One of": [literal(choice) for choice in field.get("choices", ())],
            "Default": [literal(field["default"])] if field.get("default") is not None else [],
            "Aliases": [literal(alias) for alias in field.get("aliases", ())],
            "Environment": [literal(variable["name"]) for variable in field.get("env", ())],
            "In ansible.cfg": [literal(f"[{entry['section']}] {entry['key']}") for entry in field.get("ini", ())],
            "Returned": paragraphs(field.get("returned")),
        }
        lines = paragraphs(field["description"]) + [f"{label}: {', '.join(v)}." for label, v in facts.items() if v]
        text = re.sub(r"(?<!\\)\|", r"\\|", "<br>".join(lines))
        yield f"| `{prefix}{name}` | {kind}{', required' if field.get('required') else ''} | {text} |"
        yield from rows(
            field.get("suboptions") or field.get("options") or field.get("contains") or {}, f"{prefix}{name}."
        )


def table(title: str, fields: Json | None) -> list[str]:
    if not fields:
        return []
    return [f"## {title}", "\n".join(["| Name | Type | Description |", "| --- | --- | --- |", *rows(fields)])]


def bullets(title: str, items: list[str]) -> list[str]:
    return [f"## {title}", "\n".join(f"- {item}" for item in items)] if items else []


def page(kind: str, name: str, entry: Json) -> str:
    doc, examples = entry["doc"], (entry.get("examples") or entry["doc"].get("examples") or "").strip()
    blocks = [NOTICE, f"# {name} ({kind})", f"{markdown(doc['short_description'])}.", *paragraphs(doc["description"])]
    blocks += bullets("Requirements", paragraphs(doc.get("requirements")))
    blocks += table("Variables" if kind == "role" else "Options", doc.get("options"))
    blocks += bullets("Notes", paragraphs(doc.get("notes")))
    blocks += ["## Examples", f"```yaml\n{examples}\n```"] if examples else []
    return "\n\n".join(blocks + table("Return values", entry.get("return"))) + "\n"


def page_name(name: str) -> str:
    return f"{name.rpartition('.')[2]}.md"


def pages() -> dict[str, str]:
    with ThreadPoolExecutor() as pool:
        kinds = zip(SOURCES, pool.map(documentation, SOURCES))
    entries = [(kind, name, entry) for kind, found in kinds for name, entry in found.items()]
    listed = [
        f"| [`{n}`]({page_name(n)}) | {kind} | {markdown(e['doc']['short_description'])} |" for kind, n, e in entries
    ]
    index = [NOTICE, "", "# Reference", "", "| Name | Type | Job |", "| --- | --- | --- |", *listed, ""]
    return {
        "README.md": "\n".join(index),
        **{page_name(name): page(kind, name, entry) for kind, name, entry in entries},
    }


def main() -> None:
    wanted = pages()
    present = {path.name: path.read_text(encoding="utf-8") for path in REFERENCE.glob("*.md")}
    stale = sorted(name for name in wanted.keys() | present.keys() if wanted.get(name) != present.get(name))
    if stale and "--check" in sys.argv:
        sys.exit(f"docs/reference is out of date ({', '.join(stale)}). Run `make reference`.")
    REFERENCE.mkdir(exist_ok=True)
    for name in stale:
        if name in wanted:
            (REFERENCE / name).write_text(wanted[name], encoding="utf-8")
        else:
            (REFERENCE / name).unlink()


if __name__ == "__main__":
    main()
