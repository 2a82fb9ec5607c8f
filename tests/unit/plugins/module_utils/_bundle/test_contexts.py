import pytest

from ansible_collections.kubeplan.core.plugins.module_utils._bundle.contexts import of_other_contexts
from ansible_collections.kubeplan.core.plugins.module_utils._core.objects import Ref, namespace_ref


def refs(text, here=""):
    """`prod/a` is in prod, `./a` takes the context's namespace, `/a` has none, and `prod` is that Namespace."""
    pairs = (word.replace("./", f"{here}/").partition("/") for word in text.split())
    return {
        Ref("", "Thing", namespace, name) if slash else namespace_ref(namespace) for namespace, slash, name in pairs
    }


@pytest.mark.parametrize(
    ("here", "members", "declared", "named", "spared"),
    [
        pytest.param("prod", "prod/a prod/b /c", "./a", "", "", id="one context"),
        pytest.param("test", "prod/a prod/b test/a test/b /c", "./a", "", "prod/a prod/b /c", id="two contexts"),
        pytest.param("default", "default/a prod/b", "./a", "", "prod/b", id="the default context is one"),
        pytest.param("default", "prod/a prod/b /c", "", "", "", id="no context has a say"),
        pytest.param("test", "test/a logs/b logs/c", "./a logs/b", "", "", id="a namespace that the input names"),
        pytest.param("test", "test/a logs/c", "./a", "logs", "", id="or has named"),
        pytest.param("test", "test/a logs logs/c", "./a", "", "", id="or has made"),
        pytest.param("test", "prod/a prod/b prod/c", "./a prod/b", "", "prod/a prod/c", id="a twin in a named one"),
        pytest.param("test", "prod prod/a", "./a prod", "prod", "prod/a", id="a twin in one that was made"),
        pytest.param("test", "default/old default/b", "./new default/b", "", "default/old", id="default, named too"),
        pytest.param("test", "default/a default/b", "default/a", "", "", id="default, and only named"),
        pytest.param("test", "test/a prod/a /c", "", "", "prod/a /c", id="no input"),
        pytest.param("test", "/c logs/a", "", "logs", "", id="no input, and all named"),
    ],
)
def test_what_another_context_may_declare(here, members, declared, named, spared):
    from_context = refs(" ".join(word for word in declared.split() if word.startswith(".")), here)

    assert of_other_contexts(refs(members), refs(declared, here), from_context, named.split(), here) == refs(spared)
