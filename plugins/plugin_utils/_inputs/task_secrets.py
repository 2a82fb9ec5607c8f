"""Tells the engine which texts of a task's input are secret, however Jinja has changed them on the way."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from ...module_utils._core.errors import KubeplanError
from ...module_utils._core.sensitive import Secrets
from ...module_utils._core.spellings import Index, spellings_of
from ...module_utils._core.stand_ins import Trace, field_name, stand_in, traces, traces_beyond
from ...module_utils._core.values import ABSENT, Json, canonical
from ...module_utils._manifests.reader import read_values
from ...module_utils._report.hiding import with_messages_scrubbed
from .._ansible.plain import plain
from .._ansible.vault_api import evaluate, lookups_seeing, without_side_effects, written_arguments
from .secret_variables import SecretVariables, asks_for_a_secret, templates_in
from .vault import Vault

_ONLY_READ = ("kubeplan.core.api_resource", "kubeplan.core.crd_", "kubeplan.core.k8s")

# Takes the variables, and renders.
Render = Callable[[Mapping[str, Any]], Any]


class TaskSecrets:
    def __init__(self, task: Any, loader: Any, templar: Any, variables: Mapping[str, Any]) -> None:
        self._arguments = task.args
        self._jinja = templar
        self._variables = variables
        self._written = written_arguments(task)
        self._vaulted = Vault(loader, variables, self._written)
        self._secret_variables = SecretVariables(variables, self._vaulted)

    def within(self, params: Json) -> Json:
        """For `Secrets.learn_from_controller`. Another host is told only of those that the task sends it anyway."""
        index = Index()
        for text in self._vaulted.telling_texts:
            index.add(text, spellings_of(text))
        values = {value for _spelling, value in index.found_in(canonical(params))} if index else set()
        return {"values": sorted(values), "traces": list(map(list, self._in_arguments))}

    def scrubbed(self, result: Json) -> Json:
        """For the messages that the controller, or a task that plans nothing, has worded."""

        def scrub(text: str) -> str:
            return self._for_messages.scrub(text)

        return with_messages_scrubbed(result, scrub) if "plan" not in result else result

    def in_template(self, source: str, rendered: str, render: Render) -> list[Trace]:
        stand_ins = self._secret_variables.for_templates([source])
        other = _harmlessly(self._jinja, render, stand_ins.variables, with_stand_ins=True) if stand_ins else rendered
        if not stand_ins or other == rendered:
            return []
        control = _harmlessly(self._jinja, render, self._variables)
        if other is not ABSENT:
            return list(_differences(rendered, control, other, ""))
        is_for_a_secret = stand_ins.are_named or control is not ABSENT
        return traces_beyond([rendered, _parsed(rendered)], source) if is_for_a_secret else []

    @cached_property
    def _for_messages(self) -> Secrets:
        secrets = Secrets()
        secrets.learn_from_controller({"values": self._vaulted.telling_texts, "traces": self._in_arguments})
        return secrets

    @cached_property
    def _in_arguments(self) -> list[Trace]:
        actual = self._arguments
        found = (trace for written in self._written for trace in self._follow(written, actual, ""))
        return list(dict.fromkeys(found))

    def _follow(self, written: Any, actual: Any, name: str) -> Iterator[Trace]:
        if isinstance(written, dict) and isinstance(actual, dict) and not name:
            # Module defaults hold options that the task overrides, or does not have.
            for option in (option for option in written if option in actual):
                yield from self._follow(written[option], actual[option], option)
            return
        replaced = self._secret_variables.in_arguments(written) if self._vaulted.is_open else written
        stand_ins = self._secret_variables.for_templates(templates_in(written))
        if not stand_ins and replaced is written:
            return
        actual, variables = plain(actual), stand_ins.variables if stand_ins else self._variables
        other = _harmlessly(self._jinja, partial(evaluate, self._jinja, replaced), variables, with_stand_ins=True)
        if other == actual:
            return
        if other is ABSENT and (members := _paired(written, actual, name)):
            for key, inner in members:
                yield from self._follow(written[key], actual[key], inner)
            return
        control = _harmlessly(self._jinja, partial(evaluate, self._jinja, written), self._variables)
        if other is not ABSENT:
            yield from _differences(actual, control, other, name)
        # If that fails with the real secrets too, the cause is a lookup that was not run.
        elif control is not ABSENT or not stand_ins or stand_ins.are_named:
            yield from traces_beyond({name: [actual, _parsed(actual)]}, "\n".join(templates_in(written)))


def _harmlessly(templar: Any, render: Render, variables: Mapping[str, Any], with_stand_ins: bool = False) -> Any:
    """ABSENT if it fails."""

    def answer(lookup: str, terms: Any, options: Json, run: Callable[[], Any]) -> Any:
        is_secret = with_stand_ins and asks_for_a_secret(lookup, f"{terms} kind='{options.get('kind')}'")
        if lookup == "env" or lookup.startswith(_ONLY_READ):
            return stand_in(plain(run())) if is_secret else run()
        return ["other" if is_secret else "same"]

    def opened(data: bytes) -> bytes:
        return stand_in(data.decode(errors="replace")).encode() if with_stand_ins else data

    try:
        with without_side_effects(answer, opened), lookups_seeing(templar, variables):
            return plain(render(variables))
    # A filter may raise anything at a value that it does not like.
    except Exception:  # noqa: BLE001
        return ABSENT


def _differences(actual: Any, control: Any, other: Any, name: str) -> Iterator[Trace]:
    """`control` was rendered as `other` was, but with the real secrets. So only they make the two differ."""
    if control == other:
        return
    if isinstance(control, dict) and isinstance(actual, dict) and not name:
        # One template can give some of the options, and the task the others.
        actual = {key: item for key, item in actual.items() if key in control}
    if _paired(actual, other, name) and (members := _paired(actual, control, name)):
        for key, inner in members:
            yield from _differences(actual[key], control[key], other[key], inner)
        return
    if all(isinstance(text, str) and text.count("\n") == str(actual).count("\n") for text in (actual, control, other)):
        # Puts back the lines that differ only because a lookup was not run.
        lines = zip(*(text.split("\n") for text in (actual, control, other)))
        other = "\n".join(real if same == changed else changed for real, same, changed in lines)
    yield from traces({name: actual}, {name: other})
    if documents := _parsed(actual):
        theirs = _parsed(other)
        yield from traces(documents, theirs) if theirs else traces_beyond(documents, str(other))


def _paired(one: Any, other: Any, name: str) -> list[tuple[Any, str]]:
    """The keys or indexes of two containers that have the same ones, each with the name of its field."""
    if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
        return [(key, field_name(other, key)) for key in one]
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return [(index, name) for index in range(len(one))]
    return []


def _parsed(value: Any) -> list[Any]:
    """The maps and lists in a text, which may be the task's manifests."""
    with suppress(KubeplanError):
        documents = read_values("", value) if isinstance(value, str) else []
        return [document for document in documents if isinstance(document, (dict, list))]
    return []
