"""What `compat: kubernetes.core` restores, and what it leaves alone."""

import pytest

from support.samples import config_map, obj, secret

COMPAT = {"compat": "kubernetes.core"}
BY_HAND = {"apply": False, "reveal_secrets": True, "diff_format": "objects"}
BAD_NAME = config_map("Bad_Name")


def test_it_puts_the_three_defaults_back(shop):
    shop.run(definition=config_map(a="1", b="1"), **COMPAT)

    result = shop.run(definition=config_map(a="2"), **COMPAT)

    assert result["result"]["data"] == {"a": "2", "b": "1"}
    assert result["diff"]["after"] == {"metadata": {}, "data": {"a": "2"}}
    assert shop.run(definition=secret(word="sesame"), **COMPAT)["result"]["data"] == {"word": "c2VzYW1l"}


def test_the_tasks_own_options_win(shop):
    shop.run(definition=config_map(a="1", b="1"), **COMPAT)

    result = shop.run(definition=config_map(a="2"), apply=True, diff_format="plan", **COMPAT)

    assert result["result"]["data"] == {"a": "2"}
    assert "data.b" in result.text
    assert "c2VzYW1l" not in str(shop.run(definition=secret(word="sesame"), reveal_secrets=False, **COMPAT))
    private = config_map("private", word="sesame")
    assert "sesame" not in str(shop.run(definition=private, sensitive_fields=["data.word"], **COMPAT))


def test_deleting_a_kind_without_a_name_deletes_nothing(shop):
    shop.create(config_map())
    unnamed = {"state": "absent", "kind": "ConfigMap"}

    result = shop.run(**unnamed, **COMPAT)

    assert not result["changed"]
    assert "only kind is given" in result["warnings"][0]
    assert "metadata.name: missing" in shop.run(**unnamed, fails=True)["msg"]
    assert shop.get(config_map())


def test_adopting_still_removes_what_is_undeclared(shop):
    shop.create(config_map(a="1", b="1"))

    assert shop.run(definition=config_map(a="1"), adopt=True, **COMPAT)["result"]["data"] == {"a": "1"}


def test_a_new_object_has_a_diff_only_in_a_preview(shop):
    assert shop.preview(definition=config_map(a="1"), **COMPAT)["diff"]["after"]["data"] == {"a": "1"}
    result = shop.run(definition=config_map(a="1"), **COMPAT)

    assert set(result) == {"changed", "method", "result", "plan", "ansible_stats"}


@pytest.mark.parametrize(
    ("hidden", "changed"),
    [
        (["data", "metadata.managedFields"], False),
        (["data.a", "metadata.managedFields"], True),
        (["data"], True),
    ],
)
def test_a_change_of_hidden_fields_alone_is_not_reported_but_planned_and_made(shop, hidden, changed):
    shop.run(definition=config_map(a="1", b="1"), **COMPAT)
    task = {"definition": config_map(a="2", b="2"), "hidden_fields": hidden, **COMPAT}

    for result in (shop.preview(**task), shop.run(**task)):
        assert result["changed"] == changed
        assert ("only hidden_fields" in result.warned) != changed
        assert result.actions == {"ConfigMap settings": "update"}
    assert shop.get(config_map())["data"] == {"a": "2", "b": "2"}


def test_a_second_applier_of_the_same_values_is_a_change_once(shop):
    def applied_by(manager):
        return {"definition": config_map(a="1"), "apply": True, "server_side_apply": {"field_manager": manager}}

    shop.run(**applied_by("first"), **COMPAT)

    assert shop.converge(**applied_by("second"), **COMPAT)["changed"]
    assert {entry["manager"] for entry in shop.get(config_map())["metadata"]["managedFields"]} == {"first", "second"}
    assert not shop.run(**applied_by("third"))["changed"]


def test_a_forced_server_side_apply_leaves_nothing_of_the_first_applier(shop):
    for manager in ("first", "second"):
        forced = {"field_manager": manager, "force_conflicts": True}
        shop.converge(definition=config_map(a=manager), apply=True, server_side_apply=forced, **COMPAT)

    assert [entry["manager"] for entry in shop.get(config_map())["metadata"]["managedFields"]] == ["second"]


def test_a_bundle_still_prunes_what_server_side_apply_made(shop):
    task = {"apply": True, "server_side_apply": {"field_manager": "ci"}, "bundle": "shop", "prune": True, **COMPAT}
    shop.run(definition=[config_map("kept"), config_map("dropped")], **task)

    assert shop.run(definition=config_map("kept"), **task).actions == {"ConfigMap dropped": "delete"}


def test_each_object_has_its_own_warnings(shop):
    shop.create(config_map("there"))

    result = shop.run(definition=[config_map("there", a="1"), config_map("missing", a="1")], state="patched", **COMPAT)

    there, missing = result["result"]["results"]
    assert "warnings" not in there
    assert "was not found" in missing["warnings"][0]


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ({"definition": BAD_NAME}, "Failed to create object"),
        ({"definition": {"apiVersion": "v1", "kind": "ConfigMap"}}, "name or generateName is required"),
        ({"definition": BAD_NAME, "apply": True}, "Failed to apply object"),
        ({"definition": config_map(**{"bad key": "1"})}, "Failed to patch object"),
        ({"definition": config_map(**{"bad key": "1"}), "force": True}, "Failed to replace object"),
        (
            {"definition": config_map(), "state": "absent", "delete_options": {"preconditions": {"uid": "other"}}},
            "Failed to delete object",
        ),
        ({"definition": config_map(), "impersonate_user": "nobody"}, "Failed to retrieve requested object"),
        ({"definition": obj("example.com/v1", "Nope", "x")}, "Failed to find exact match for example.com/v1.Nope"),
    ],
)
def test_a_failure_has_the_phrase_that_playbooks_look_for(shop, options, phrase):
    shop.create(config_map())

    assert phrase in shop.run(fails=True, **options, **COMPAT)["msg"]


def test_a_tolerated_failure_has_the_phrase_too(shop):
    result = shop.run(definition=[BAD_NAME, config_map()], continue_on_error=True, **COMPAT)

    assert "Failed to create object" in result["result"]["results"][0]["error"]["msg"]


def test_the_three_options_by_themselves_adapt_nothing_more(shop):
    assert shop.run(definition=config_map(a="1"), **BY_HAND)["diff"]["after"]["data"] == {"a": "1"}
    hidden = shop.run(definition=config_map(a="2"), hidden_fields=["data", "metadata.managedFields"], **BY_HAND)

    assert (hidden["changed"], hidden["diff"]) == (True, {"before": {}, "after": {}})
    assert shop.run(definition=BAD_NAME, fails=True, **BY_HAND)["msg"].endswith('\n("reason":"Invalid","code":422)')


def test_deleting_all_of_no_kind_fails_with_the_message_that_playbooks_compare(shop):
    result = shop.run(state="absent", delete_all=True, fails=True, **COMPAT)

    assert result["msg"] == "'kind' option is required to specify the resource type."
