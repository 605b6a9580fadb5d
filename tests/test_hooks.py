import pytest

from betahat.hooks import HOOKS, hook


@pytest.mark.parametrize("name", HOOKS)
def test_each_hook_names_something_to_call(name):
    assert callable(hook(name))
