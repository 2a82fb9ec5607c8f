"""How a plan, or the cluster, differs from a reviewed report."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from .._core.errors import listed
from .._core.objects import CRD, NAMESPACE, Ref, split_api_version
from .._core.paths import printable
from .._core.sensitive import MASK
from .._core.values import ABSENT, Json, canonical, same
from .._review.live_id import live_id, public_values, writes_to
from .fields import INDENT, change_lines
from .outline import subject

_MOST_LINES_FOR_AN_OBJECT = 12
_DONE = {
    "create": "created",
    "update": "updated",
    "replace": "replaced",
    "delete": "deleted",
    "evict": "evicted",
    "run": "given a command",
    "copy": "copied to or from",
}
# An operation is on an object that others keep changing, or that only a controller will make.
_OPERATIONS = ("evict", "run", "copy")


def ref_of_entry(entry: Json) -> Ref:
    return Ref(split_api_version(entry["api_version"])[0], entry["kind"], entry["namespace"] or "", entry["name"])


def changed_entries(plan: Json) -> dict[object, Json]:
    """By what makes an entry the same one in another run."""
    return {
        (*ref_of_entry(entry)[:3], entry["name"][: -5 if entry.get("generated") else None], entry.get("hook")): entry
        for entry in plan["objects"]
        if entry["action"] in _DONE
    }


def nearest_task(refs: set[Ref], tasks: Sequence[Json], steps: Collection[str] = ()) -> Json | None:
    """The reviewed task that is most likely the one with these objects and these ids of steps."""

    def likeness(task: Json) -> tuple[float, int]:
        theirs = set(map(ref_of_entry, task["objects"]))
        return len(refs & theirs) / len(refs | theirs or [0]), sum(e.get("id", "") in steps for e in task["objects"])

    best = max(tasks, key=likeness, default=None)
    return best if best and likeness(best) > (0, 0) else None


def plan_differences(plan: Json, task: Json | None) -> Iterator[str]:
    now, then = changed_entries(plan), changed_entries(task) if task else {}
    for key, entry in now.items():
        reviewed = then.get(key)
        if not reviewed:
            lines = [line for change in entry["changes"] for line in change_lines(change, False)]
            yield from _block(entry, f"would be {_DONE[entry['action']]}, which the report does not have", lines)
        elif reviewed["action"] != entry["action"] and not entry.get("hook"):
            yield from _block(entry, f"would be {_DONE[entry['action']]}, and not {_DONE[reviewed['action']]}", [])
        elif (lines := _changed_fields(entry, reviewed)) and reviewed.get("id") != entry["id"]:
            yield from _block(entry, "changes in another way", lines)
        elif reviewed.get("id", entry["id"]) != entry["id"]:
            yield from _block(entry, _unlisted_difference(entry, reviewed), [])
    for key, entry in then.items():
        if key not in now:
            yield from _block(entry, f"would no longer be {_DONE[entry['action']]}", [])
    if task and task.get("revision") != plan.get("revision"):
        yield printable(
            f"The release: {plan.get('revision') or 'no change'}; reviewed: {task.get('revision') or 'none'}"
        )


def hidden_difference(plan: Json) -> str:
    """What is left to say when the id differs and nothing that the report shows does."""
    masked = [subject(entry) for entry in changed_entries(plan).values() if MASK in canonical(entry["changes"])]
    if masked:
        return f"A sensitive value differs, in one of: {listed(masked)}."
    return "The chart or its values differ, in a way that changes no other object."


def _changed_fields(entry: Json, reviewed: Json) -> list[str]:
    if "changes_omitted" in reviewed:
        return []
    now, then = (
        {canonical([c["op"], c["path"], c["before"], c["after"]]): c for c in e["changes"]} for e in (entry, reviewed)
    )
    labelled = [(c["path"], "reviewed:", c) for key, c in then.items() if key not in now]
    labelled += [(c["path"], "now:     ", c) for key, c in now.items() if key not in then]
    return [
        f"{label} {line}"
        for _path, label, change in sorted(labelled, key=lambda item: item[0])
        for line in change_lines(change)
    ]


def _unlisted_difference(entry: Json, reviewed: Json) -> str:
    if entry.get("takes") != reviewed.get("takes"):
        return f"would now take along {listed(map(subject, entry.get('takes', ()))) or 'nothing'}"
    for field in ("cascade", "wave"):
        if entry.get(field) != reviewed.get(field):
            return printable(f"has the {field} {entry.get(field)}, and had {reviewed.get(field)}")
    if entry.get("live_id") != reviewed.get("live_id"):
        return "has been changed on the cluster since"
    return "differs in a part that the report does not list"


def first_changes(tasks: Sequence[Json]) -> dict[Ref, tuple[Json, Json]]:
    """The task and the entry that first change each object, which are those that saw it as it is on the cluster."""
    first: dict[Ref, tuple[Json, Json]] = {}
    gone: set[Ref] = set()
    gone_groups: set[str] = set()
    for task in tasks:
        for entry in (entry for entry in changed_entries(task).values() if entry["action"] not in _OPERATIONS):
            ref = ref_of_entry(entry)
            if not (ref in gone or Ref(*NAMESPACE, "", ref.namespace) in gone or ref.group in gone_groups):
                first.setdefault(ref, (task, entry))
            if entry["action"] in ("delete", "replace"):
                gone |= {
                    ref,
                    *(Ref(*(taken[field] or "" for field in Ref._fields)) for taken in entry.get("takes", ())),
                }
                gone_groups |= {ref.name.partition(".")[2]} if ref.group_kind == CRD else set()
    return {ref: pair for ref, pair in first.items() if not (pair[1].get("hook") or pair[1].get("generated"))}


def live_differences(task: Json, entry: Json, live: Json | None, shown: Json | None) -> Iterator[str]:
    """`shown` is the live object with this task's secrets masked."""
    where = printable(f'(task "{task["name"]}")')
    if not (live and shown):
        if entry["action"] != "create":
            yield from _block(entry, f"is gone {where}", [])
        return
    if entry["action"] == "create" and "live_id" not in entry:
        yield from _block(entry, f"exists now {where}", [])
        return
    lines = [
        f"{printable(change['path'])}: was {_value(before)}, is now {_value(masked)}"
        for (change, value), (_change, masked) in zip(public_values(live, entry), public_values(shown, entry))
        if not (
            "truncated" in change or same(value, before := ABSENT if change["before"] is None else change["before"])
        )
    ]
    if (
        live_id(live, entry, task["managers"]) != entry["live_id"]
        if "live_id" in entry and "managers" in task
        else lines
    ):
        last = max(writes_to(live), key=lambda write: (write.get("time") or "", write.get("operation")), default={})
        by = printable(f", last by {last.get('manager')} at {last.get('time')}") if last else ""
        yield from _block(entry, f"has been changed{by} {where}", lines)


def _value(value: object) -> str:
    return "unset" if value is ABSENT else printable(canonical(value)[:200])


def _block(entry: Json, what: str, lines: list[str]) -> Iterator[str]:
    yield f"{subject(entry)} {what}{':' if lines else '.'}"
    yield from (INDENT + line for line in lines[:_MOST_LINES_FOR_AN_OBJECT])
    if len(lines) > _MOST_LINES_FOR_AN_OBJECT:
        yield f"{INDENT}... and {len(lines) - _MOST_LINES_FOR_AN_OBJECT} more lines"
