"""The formulas of an assignment file, read as the checker reads an answer: after what is given, in the model."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from betahat.checker import Step, check_document
from betahat.checker.checking import LIKE_DECLARATION, fault_of, sets_up
from betahat.checker.report import ASSUMPTION, GIVEN
from betahat.classroom.forms import form
from betahat.fields import Fields
from betahat.model import Assumption, Expr, LinearModel
from betahat.proof.verdict import PROVED, TESTED, UNDECIDED, WRONG
from betahat.reader import directive, read_document
from betahat.reader import syntax as s

OURS = "<assignment>"  # The file name of whatever the assignment adds to a student's text.
RELATIONS = {"=": "=", "≡": "=", ":=": "=", "=:": "=", "≥": ">=", "⪰": ">=", ">": ">", "≻": ">"}
RELATIONS |= {"≤": "<=", "⪯": "<=", "<": "<", "≺": "<", "~": "~", "→": "->p"}
_MARKED = re.compile(r"\$|\\[\[(]")
Items = tuple[s.Item, ...]
Check = Callable[[LinearModel, Items], tuple[Step, ...]]


def has_sides(step: Step) -> bool:
    return step.lhs is not None and step.rhs is not None


def sides_of(step: Step) -> tuple[Expr, Expr]:
    """Of a step that is known to have both, as a proved equation, law or limit has."""
    assert step.lhs is not None and step.rhs is not None
    return step.lhs, step.rhs


def is_sentence(text: str) -> bool:
    return bool(re.match(r"[A-Z][a-z]+ [^=<>]", text) or re.search(r" (?:is|are|has|have|be) ", text))


def bare(text: str) -> str:
    """A formula without the dollar signs or brackets round it."""
    found = re.fullmatch(r"(?s)(?:\$\$?|\\[\[(])([^$]*)(?:\$\$?|\\[\])])\.?", text)
    return found[1].strip() if found else text


def _items(text: str, macros: Sequence[Path], lead: str = "") -> Items:
    """A formula, or a sentence with formulas in it, as a paragraph."""
    text = re.sub(r"(?<!\\)%", r"\\%", text)
    if not _MARKED.search(text) and ("\\" in text or "^*" in text):
        text = f"${text}$"
    elif displayed := re.fullmatch(r"(?s)(?:\$\$|\\\[)(.*)(?:\$\$|\\\])", text):
        text = f"${displayed[1]}$"
    marked, sentence = bool(_MARKED.search(text)), is_sentence(text)
    whole = f"{'' if sentence else lead}{text.rstrip('.')}{'.' * (marked or sentence)}\n\n"
    return read_document(whole, "tex" if marked else "txt", OURS, macros).items


def checking(notation: str | None) -> Check:
    """It remembers, since what the top of the file gives is the same for every problem."""

    @cache
    def check(model: LinearModel, items: Items) -> tuple[Step, ...]:
        steps = check_document(s.Document(OURS, items), model, notation).steps
        return tuple(step for step in steps if not step.in_words)

    return check


@dataclass(frozen=True)
class Premise:
    """A given as it was typed, with the steps that it makes, and its declaration if it is one."""

    text: str
    steps: tuple[Step, ...] = ()
    declaration: s.Directive | None = None


@dataclass(frozen=True)
class Setting:
    """A model and what is given in it. `unused` are the givens that the checker cannot put in force."""

    check: Check
    macros: Sequence[Path]
    model: LinearModel
    given: Items = ()
    premises: tuple[Premise, ...] = ()
    unused: tuple[str, ...] = ()

    def _steps(self, items: Items) -> tuple[Step, ...]:
        return self.check(self.model, self.given + items)[len(self.check(self.model, self.given)) :]

    def _readings(self, declaration: s.Directive, text: str) -> Iterator[Items]:
        """A given is a declaration, or else a sentence, a definition or an assumption."""
        if sets_up(declaration):
            yield (declaration,)
            return
        defines = re.match(r"[^=<>']*=", text)
        for lead in ("Let ", "Assume ")[not defines :]:  # xᵢ² = xᵢ only looks like a definition.
            yield _items(text, self.macros, lead)

    def giving(self, table: Fields, text: str) -> Setting:
        declaration = directive(text, OURS, read_document("", "tex", OURS, self.macros))
        if LIKE_DECLARATION.match(text) and not is_sentence(text) and (fault := fault_of(declaration)):
            # Format 1 allows any words here, so the file must still open.
            return replace(self, premises=(*self.premises, Premise(text)), unused=(*self.unused, fault))
        for items in self._readings(declaration, text):
            steps = self._steps(items)
            if not (faults := [step for step in steps if step.status not in (GIVEN, PROVED, TESTED)]):
                break
        for step in faults:
            if (step.status, step.kind) != (UNDECIDED, ASSUMPTION):
                raise table.error("given", f"{text} is no definition or assumption: {step.message}", text)
        premises = (*self.premises, Premise(text, steps, declaration if sets_up(declaration) else None))
        return replace(self, given=self.given + items, premises=premises, unused=self.unused + (text,) * bool(faults))

    def proved(self, table: Fields, key: str, noun: str, text: str, part: str = "") -> tuple[Step, ...]:
        """The steps of a statement that the file asserts. `part` is what the file has of it, if not all."""
        steps = self._steps(_items(text, self.macros, "Then "))
        faults = [_fault(step, noun) for step in steps] or ["has no =, ≤, ≥, ~ or →"]
        if fault := next(filter(None, faults), ""):
            raise table.error(key, f"the {noun} {' '.join(text.split())} {fault}", part or text)
        return steps

    def quantity(self, table: Fields, key: str, text: str) -> tuple[Expr, tuple[Assumption, ...]]:
        """Its meaning and the assumptions in force, from the step that equates it with itself."""
        formula = bare(text)
        formula = f"({formula}) = ({formula})"  # Without brackets, a lone letter would be declared.
        formula = f"${formula}$" if formula.isascii() or "\\" in formula else formula
        steps = self._steps(_items(formula, self.macros, "Then "))
        if len(steps) == 1 and steps[0].status == PROVED and steps[0].lhs is not None:
            return steps[0].lhs, steps[0].assumptions
        if len(steps) > 1 and all(step.syntax for step in steps):
            cause = "is not one quantity: list several apart, put a statement under claim, and a value under answer"
        elif steps and steps[0].status != GIVEN:
            cause = f"cannot be used: {steps[0].message}"
        else:
            cause = "has no meaning here: write a formula, and define any new letter under given"
        raise table.error(key, f"{' '.join(text.split())} {cause}", text)


def _fault(step: Step, noun: str) -> str:
    if step.status == WRONG:
        return f"is false: {step.message}"
    if step.status == GIVEN:
        stated = noun == "fact" and step.states_model
        return "" if stated else "is a definition or an assumption; list it under given"
    if step.relation not in RELATIONS and (step.lhs is not None or step.status == PROVED and noun != "fact"):
        return "is no equation, inequality, law or limit, so only a person can mark it: use text and by_hand"
    if step.status != PROVED:
        advice = "; if it is a definition, list it under given" * ("betahat: let " in (step.fix or ""))
        return f"is {step.status}, and so not proved: {step.message}{advice}"
    same = noun != "fact" and step.family is None and step.relation != "→" and form(step.lhs) == form(step.rhs)
    return "has the same thing on both sides" if same else ""
