import random
import sys

import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._schema.patterns import _searcher, search
from ansible_collections.kubeplan.core.plugins.module_utils._schema.validate import unchecked, validate


@pytest.fixture
def re2():
    """Named ahead of `_without_re2`, it is the library that the product then cannot import."""
    return pytest.importorskip("re2")


@pytest.fixture
def _without_re2(monkeypatch):
    monkeypatch.setitem(sys.modules, "re2", None)
    _searcher.cache_clear()
    yield
    _searcher.cache_clear()


DNS_NAME = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$"
COMMON = [
    pytest.param("b", "abc", True, id="not anchored"),
    pytest.param("^a$", "a\n", False, id="$ is the very end"),
    pytest.param(r"^\d$", "١", False, id="digits are ASCII"),
    pytest.param("^a.b$", "a\nb", False, id="dot"),
    pytest.param("^(a+)+$", "a" * 500 + "!", False, id="no exponential backtracking"),
    pytest.param("(?=a)", "a", None, id="lookahead is not Go"),
    pytest.param("(a", "a", None, id="open group"),
    pytest.param("[a", "a", None, id="open class"),
    pytest.param("*a", "a", None, id="nothing to repeat"),
    pytest.param(DNS_NAME, "a-1.example.com", True, id="a DNS name"),
    pytest.param(DNS_NAME, "a" * 250 + "-", False, id="no DNS name"),
    pytest.param(r"^(?:\x41|\/){2,3}?$", "A/", True, id="escapes and a lazy repeat"),
    pytest.param("a++", "a", None, id="possessive is not Go"),
    pytest.param("a)", "a", None, id="stray bracket"),
]
RARE = [
    pytest.param("(?m)^b$", "a\nb\nc", True, id="lines"),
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
    pytest.param("(?s)^a.b$", "a\nb", True, id="dot with s"),
    pytest.param(r"\p{Greek}", "α", True, id="Unicode scripts"),
    pytest.param("^[+--]$", ",", True, id="what Python takes for a set operation"),
    pytest.param("^[a-z]*$", "a" * 1_000_000, True, id="a long text"),
    pytest.param("^" + "(" * 40 + "a*" + ")*" * 40 + "$", "a" * 50 + "!", False, id="deep repeats"),
]


@pytest.mark.parametrize(("pattern", "value", "expected"), COMMON + RARE)
@pytest.mark.usefixtures("re2")
def test_with_re2(pattern, value, expected, capfd):
    assert search(pattern, value) is expected
    assert capfd.readouterr().err == ""


@pytest.mark.usefixtures("_without_re2")
@pytest.mark.parametrize(("pattern", "value", "expected"), COMMON)
def test_the_fallback_reads_the_common_syntax(pattern, value, expected):
    assert search(pattern, value) is expected


@pytest.mark.usefixtures("_without_re2")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("pattern", "value", "expected"), RARE)
def test_the_fallback_gives_up_and_does_not_guess(pattern, value, expected):
    assert search(pattern, value) in (None, expected)


@pytest.mark.usefixtures("_without_re2")
@pytest.mark.parametrize("pattern", ["(?i)^a$", "(((a?){999}){999}){999}", "(" * 5000 + ")" * 5000], ids=len)
def test_what_the_fallback_cannot_judge_is_reported_as_unchecked(pattern):
    schema = {"type": "string", "pattern": pattern}
    assert validate("b", schema) == []
    assert unchecked("b", schema) == [((), f"the pattern {pattern}")]


def random_pattern(chance, depth=0):
    parts = []
    for _ in range(chance.randint(1, 3)):
        atom = chance.choice(["a", "b", ".", "[ab]", "[^a]", r"\d", r"\W", "1"])
        if depth < 2 and chance.random() < 0.3:
            atom = f"({random_pattern(chance, depth + 1)}|{random_pattern(chance, depth + 1)})"
        parts.append(atom + chance.choice(["", "", "*", "+", "?", "{2}", "{1,2}", "{2,}", "*?"]))
    return chance.choice(["", "", "^"]) + "".join(parts) + chance.choice(["", "$"])


@pytest.mark.usefixtures("re2", "_without_re2")
def test_the_fallback_agrees_with_re2(re2):
    chance = random.Random(1)
    for _ in range(500):
        pattern = random_pattern(chance)
        for _ in range(10):
            value = "".join(chance.choices("ab1-é\n", k=chance.randint(0, 6)))
            assert search(pattern, value) == bool(re2.search(pattern, value)), (pattern, value)


@pytest.mark.usefixtures("re2", "_without_re2")
@pytest.mark.filterwarnings("error")
def test_no_jumble_of_syntax_gets_another_verdict_than_from_re2(re2):
    chance, options = random.Random(2), re2.Options()
    options.log_errors = False
    for _ in range(20_000):
        pattern = "".join(chance.choices("[[]]()^$\\\\-|*?{},:.01adsb", k=chance.randint(1, 7)))
        value = "".join(chance.choices("[]^-{},:01ab \n", k=chance.randint(0, 3)))
        if (verdict := search(pattern, value)) is not None:
            assert verdict == bool(re2.search(pattern, value, options)), (pattern, value)
