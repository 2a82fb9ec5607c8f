import random
import re

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._schema.go_regex import search


@pytest.mark.parametrize(
    ("pattern", "value", "expected"),
    [
        pytest.param("b", "abc", True, id="not anchored"),
        pytest.param("^a$", "a\n", False, id="$ is the very end"),
        pytest.param("(?m)^b$", "a\nb\nc", True, id="lines"),
        pytest.param(r"^\d$", "١", False, id="digits are ASCII"),
        pytest.param(r"^\S$", "\v", True, id="vertical tab is no space"),
        pytest.param("^(?i)(abort|warn)?$", "WARN", True, id="flag in mid-pattern"),
        pytest.param("^((?i)a|b)c$", "Bc", True, id="flag crosses a bar"),
        pytest.param("^((?i)a|b)c$", "BC", False, id="flag ends with its group"),
        pytest.param("(?i)^[^k]$", "K", False, id="folded before negated"),
        pytest.param("^[[:alpha:]_]+$", "a_B", True, id="POSIX class"),
        pytest.param("^[[:^alpha:]]$", "a", False, id="negated POSIX class"),
        pytest.param(r"^\p{Lu}\pL\PL$", "Éa1", True, id="Unicode categories"),
        pytest.param(r"^\Qa.b\E+$", "a.bb", True, id="quoted text"),
        pytest.param(r"^\x60\x{1F600}\101\z", "`😀A", True, id="escapes"),
        pytest.param("^a{,2}$", "a{,2}", True, id="no lower bound is literal"),
        pytest.param("^[]a-]+$", "]-a", True, id="bracket and dash as members"),
        pytest.param(r"^[\w-.]+$", "a-.", True, id="dash after a class"),
        pytest.param("^(?<n>a)(?P<m>b)$", "ab", True, id="named groups"),
        pytest.param("^a.b$", "a\nb", False, id="dot"),
        pytest.param("(?s)^a.b$", "a\nb", True, id="dot with s"),
        pytest.param("^(a+)+$", "a" * 500 + "!", False, id="no exponential backtracking"),
        pytest.param(r"\p{Greek}", "α", None, id="scripts are left to the server"),
        pytest.param("(?=a)", "a", None, id="lookahead is not Go"),
        pytest.param("(a", "a", None, id="open group"),
        pytest.param("[a", "a", None, id="open class"),
        pytest.param("*a", "a", None, id="nothing to repeat"),
    ],
)
def test_search(pattern, value, expected):
    assert search(pattern, value) is expected


def random_pattern(chance, depth=0):
    parts = []
    for _ in range(chance.randint(1, 3)):
        atom = chance.choice(["a", "b", ".", "[ab]", "[^a]", r"\d", r"\W", "1"])
        if depth < 2 and chance.random() < 0.3:
            atom = f"({random_pattern(chance, depth + 1)}|{random_pattern(chance, depth + 1)})"
        parts.append(atom + chance.choice(["", "", "*", "+", "?", "{2}", "{1,2}", "{2,}", "*?"]))
    return chance.choice(["", "", "^", r"\b"]) + "".join(parts) + chance.choice(["", "$"])


def test_it_agrees_with_python_where_the_two_languages_agree():
    chance = random.Random(1)
    for _ in range(500):
        pattern = random_pattern(chance)
        for _ in range(10):
            value = "".join(chance.choices("ab1-", k=chance.randint(0, 6)))
            assert search(pattern, value) == bool(re.search(pattern, value)), (pattern, value)
