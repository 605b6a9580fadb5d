"""Expressions as a textbook prints them, in the order in which they were written. Each kind of node has one form."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from betahat.model import Expr, Node, Shorthand
from betahat.typeset.printing import algebra_forms, atom_forms, matrix_forms, operator_forms
from betahat.typeset.printing.brackets import Printed
from betahat.typeset.printing.printer import Printer

_FORMS: dict[type, Callable[[Printer, Expr], Printed]] = {
    **atom_forms.FORMS,
    **algebra_forms.FORMS,
    **operator_forms.FORMS,
    **matrix_forms.FORMS,
}


class LatexPrinter(Printer):
    """Gives each node to its form. The forms know only `Printer`, so that they need not import this table."""

    @cached_property
    def _shown(self) -> dict[Expr, Printed]:
        """The lines of a derivation share most of their parts."""
        return {}

    def show(self, node: Expr) -> Printed:
        if not isinstance(node, Node):
            return atom_forms.leaf(self, node)
        if type(node) not in _FORMS and isinstance(node, Shorthand):
            return self.show(node.meaning)
        if (printed := self._shown.get(node)) is None:
            printed = self._shown[node] = _FORMS[type(node)](self, node)
        return printed
