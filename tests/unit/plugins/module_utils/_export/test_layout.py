import random

from ansible_collections.kubeplan.core.plugins.module_utils._export.layout import safe_name
from support.specimens import awkward_text


def test_names_are_safe_and_distinct_even_where_case_is_ignored():
    chance = random.Random(3)
    names = {"a:b", "a-b", "A-b", "a_b", "..", ".", "../a", "con", "nul.txt", "site.yml", "x" * 252, "x" * 253}
    names |= {awkward_text(chance) for _ in range(2000)}
    names |= set(map(safe_name, names))
    files = [safe_name(name) for name in names]
    assert len({file.lower() for file in files}) == len(names)
    for file in files:
        assert file[0].isalnum()
        assert set(file) <= set("abcdefghijklmnopqrstuvwxyz0123456789._-~")
        assert len(file) <= 120
    assert safe_name("web-1.example") == "web-1.example"
