"""Spoil right steps in their source text, and see that no false one passes.

    python tests/support/mutation.py tests/checker/derivations.jsonl [--count 5000] [--seed 0]

A mutant is read as the unspoilt document was, and is false when NumPy finds that its side has changed, on data on which
the unspoilt step holds. So a mutant cannot get by on a change of reading, nor as a definition. The exception is a line
that the unspoilt text lays down, with "let", "assume", "with" or ≡: spoilt, it only lays down something else.
So does a statistic that the mutation leaves equal to a number, since that is how a text gives its data.
"""

import argparse
import json
import random
import sys
from collections import Counter
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
from mutants import mutants_of
from numeric import Shaky, agree
from samples import sample
from sympy import Rational

from betahat import model as b
from betahat.checker import check, mistakes
from betahat.checker.decimals import is_decimal
from betahat.checker.diagnosis import Mistake
from betahat.checker.formulas.lines import STATED
from betahat.checker.judging import reporting
from betahat.checker.judging.judge import Judge
from betahat.checker.judging.links import side
from betahat.checker.meanings.hypotheses import substituted
from betahat.checker.meanings.scope import Restart
from betahat.reader import syntax as s

PASSING = ("proved", "tested", "given")
NO_VALUE = (Shaky, LookupError, ValueError, NotImplementedError, np.linalg.LinAlgError)
SEEDS = range(4)
ROUNDING = 0.25  # A rounded number must change by this share of itself to count as false.


@dataclass
class Seen:
    """A step with its syntax, and `readings(node)`: each thing that other syntax could mean in its place."""

    step: object
    link: object
    point: dict
    readings: object


def _readings(judge, link, outcome):
    scope, own = judge.scope, outcome.right or outcome.left
    state, hypotheses = scope.state.copy(), copy(scope.hypotheses)

    def readings(node, like):
        def job():
            value = side(scope, node).value
            scope.match(like, value)
            return value

        scope.state, scope.line, scope.observation, scope.moving = state.copy(), link.line, own.observation, own.moving
        scope.hypotheses = hypotheses
        found = [attempt.error or judge.record.valued(attempt.value) for attempt in scope.attempts(job)]
        return found if all(isinstance(each, b.ShapeError) or not isinstance(each, Exception) for each in found) else []

    return readings


@contextmanager
def _watching(seen):
    line, step_of, readings = Judge.line, reporting.step_of, {}

    def judged(judge, own):
        for link, outcome in line(judge, own):
            readings[id(link)] = _readings(judge, link, outcome)
            yield link, outcome

    def reported(record, link, outcome):
        seen.append(Seen(step_of(record, link, outcome), link, outcome.point, readings[id(link)]))
        return seen[-1].step

    with patch.object(Judge, "line", judged), patch.object(reporting, "step_of", reported):
        yield


def steps_of(text, case):
    """No mistake is searched for, which halves the time and changes no step that passes."""
    seen = []
    with _watching(seen), patch.object(mistakes, "name_mistake", lambda _: Mistake("mutant", "spoilt")):
        return check(text, case["suffix"][1:].lower()), seen


def _parts(step, node, right):
    """The syntax of a side with its value before: of N(mean, variance), both parameters."""
    if not right or step.variance is None:
        return [(node, step.rhs if right else step.lhs)]
    group = node.factors[-1] if isinstance(node, s.Product) and len(node.factors) == 2 else None
    return (
        list(zip(group.items, (step.rhs, step.variance), strict=True)) if len(getattr(group, "items", ())) == 2 else []
    )


def _rounding(side, at):
    """How far a side can move when each of its decimals moves by half its last digit."""
    halves = {
        each: Rational(5, 10 ** (len(each.name.partition(".")[2]) + 1))
        for each in b.subexpressions(side)
        if is_decimal(each)
    }
    moved = (b.replace(side, {each: each.definition + half}) for each, half in halves.items())
    return sum(np.abs(at(each) - at(side)).max() for each in moved)


def _changed(seen, old, new, right):
    """True or False, or None where the numbers cannot tell."""
    step, votes = seen.step, []
    if not right and step.rhs == 0 and not isinstance(new, b.ShapeError) and b.shape(old) != b.shape(new):
        return None  # A zero has any shape.
    if isinstance(new, b.ShapeError) or 0 not in (old, new) and b.shape(old) != b.shape(new):
        return True
    lhs, rhs, old, new = (substituted(each, seen.point) for each in (step.lhs, step.rhs, old, new))
    if step.kind == "arithmetic" and step.relation not in "≤≥<>" and not b.free(old) | b.free(new):
        with suppress(*NO_VALUE):
            at = sample([old, new], (), step.model, 0)
            slack = sum(_rounding(each, at) for each in (lhs, rhs) if not b.free(each))
            return bool(np.abs(at(old) - at(new)).max() > max(slack, ROUNDING * np.abs(at(old)).max())) or None
    for seed in SEEDS if step.kind != "arithmetic" else ():
        with suppress(*NO_VALUE):
            at = sample([lhs, rhs, old, new], step.assumptions, step.model, seed)
            if step.relation in "≤≥<>":
                gap = (at(lhs) - at(new) if right else at(new) - at(rhs)).item()
                votes.append(gap * (1 if step.relation in "≥>" else -1) > -1e-3 and None)
            elif step.variance is not None and not right and agree(at(old), -at(new)):
                votes.append(None)  # A centred normal has the law of its negative.
            elif step.variance is not None or agree(at(lhs), at(rhs)):
                scale = np.abs(at(old)).max() if 1e-9 < np.abs(at(old)).max() < 1 else 1
                votes.append(agree(at(old) / scale, at(new) / scale))
        if False in votes:
            return True
    return False if True in votes else None


def is_false(seen, node, right):
    """Only if it is false in every way that it can be read."""
    found = []
    with suppress(Restart, b.ShapeError):
        for part, old in _parts(seen.step, node, right):
            answers = [_changed(seen, old, new, right) for new in seen.readings(part, old)]
            found.append(False if False in answers else None if None in answers or not answers else True)
    return True if True in found else False if set(found) == {False} else None


def trials(cases):
    """Each (case, step, whether the right side, mutant). A left side is spoilt only where it opens its chain."""
    for case in cases:
        report, seen = steps_of(case["text"], case)
        for each in seen if report.verdict == "correct" else ():
            link = each.link
            if each.step.status in ("proved", "tested") and each.step.lhs is not None and each.step.rhs is not None:
                for right, node in [(True, link.right), (False, link.left)][: 1 + link.opens]:
                    if node.span.source.text == case["text"] and not isinstance(node, s.Blank):
                        yield from ((case, each, right, mutant) for mutant in mutants_of(node))


def outcome(case, seen, right, mutant):
    """A word for the tally, and the step as it was judged."""
    report, steps = steps_of(mutant.applied(case["text"]), case)
    sign = seen.link.relation.span.start + (0 if right else len(mutant.text) - (mutant.end - mutant.start))
    own = [each for each in steps if each.link.relation.span.start == sign]
    node = own and (own[0].link.right if right else own[0].link.left)
    if len(own) != 1 or isinstance(node, s.Unreadable):
        return "unreadable" if report.verdict != "correct" or own else "vanished", None
    step, false = own[0].step, is_false(seen, node, right)
    if not false:
        return "not judged" if false is None else "true, called wrong" if step.status == "wrong" else "true", step
    stated = seen.link.line.role in STATED or seen.link.relation.sign in ("≡", ":=")
    if step.status == "given" and (stated or step.kind == "arithmetic" and not b.free(step.rhs)):
        return "laid down", step
    if step.status in PASSING:
        return "ESCAPED" if report.verdict == "correct" else "ESCAPED, but another step failed", step
    return f"false, {step.status}", step


def run(cases, count, seed):
    """Each (word, case, step before, mutant, step after), until `count` mutants have been found false."""
    pool = list(trials(cases))
    random.Random(seed).shuffle(pool)
    for case, seen, right, mutant in pool:
        word, step = outcome(case, seen, right, mutant)
        yield word, case, seen.step, mutant, step
        count -= word.startswith(("false", "ESCAPED"))
        if not count:
            return


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=5000, help="false mutants to try")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    cases = [json.loads(line) for path in args.cases for line in path.read_text(encoding="utf-8").splitlines()]
    tally, kinds = Counter(), Counter()
    for word, case, before, mutant, step in run([c for c in cases if not c["first_wrong_line"]], args.count, args.seed):
        tally[word] += 1
        kinds[mutant.kind] += word.startswith(("false", "ESCAPED"))
        if word.startswith(("ESCAPED", "vanished", "true,", "laid")):
            after = step and f"{' '.join(step.source.split())} [{step.status}: {step.read_as}]"
            print(f"{word}: {case['id']}:{before.line} {tuple(mutant)} {after}", flush=True)
        if tally.total() % 500 == 0:
            print(f"so far: {dict(tally)}", file=sys.stderr, flush=True)
    print(f"{tally.total()} mutants: {dict(tally)}; the false ones by kind: {dict(kinds)}")
    return any(word.startswith("ESCAPED") for word in tally)


if __name__ == "__main__":
    sys.exit(main())
