"""The mistakes. Every `@law` and `@slip` in a module of this package is found by itself."""

import pkgutil
from importlib import import_module

from betahat.checker.mistakes.rule import DECLARED

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

RULES = {rule.name: rule for rule in sorted(DECLARED, key=lambda rule: (rule.rank, rule.name))}
