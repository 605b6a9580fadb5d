"""Going through the parts of a script. Each inherits definitions from those before, and hypotheses if it follows on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from betahat.checker.declarations import forms as d
from betahat.checker.declarations.script import ScriptEntry
from betahat.checker.formulas.lines import Line, Role
from betahat.checker.formulas.symbols import Target, family_name, is_literal, spelled_in, symbols_in, target_of
from betahat.checker.judging import assuming, declaring, own_terms, setting_up
from betahat.checker.judging.inheritance import Inheritance, lasts
from betahat.checker.judging.introducing import unsupported
from betahat.checker.judging.judge import Judge
from betahat.checker.judging.links import Judged, Link, Outcome
from betahat.checker.meanings import definitions
from betahat.checker.meanings.functions import is_defined_function
from betahat.checker.meanings.hypotheses import Hypothesis
from betahat.checker.meanings.meaning import Meaning
from betahat.checker.meanings.quantities import role_of
from betahat.checker.meanings.scope import Mark, Restart, Unknown
from betahat.checker.meanings.spellings import FIRM, FREE, USUAL, spelled
from betahat.checker.report import GIVEN
from betahat.checker.setting.equations import equation_in
from betahat.checker.setting.models import Options
from betahat.checker.setting.problems import Part, parts_of
from betahat.checker.setting.usage import Usage
from betahat.errors import BetahatError
from betahat.memo import Memo, checkpoint
from betahat.model import Expr
from betahat.proof.verdict import PROVED, TESTED
from betahat.reader import syntax as s

AHEAD = 12  # Lines within which a definition may follow its use.


class Run:
    """One part, judged from its start."""

    def __init__(self, part: Part, options: Options, inherited: Inheritance, sizes: dict[Expr, Expr]) -> None:
        self.scope = Meaning(Usage().absorb(part.usage), options, sizes)
        self.judge, self.part, self.inherited = Judge(self.scope), part, inherited
        self.steps = [line for line in part.lines if line.is_step]
        self.places = {line: place for place, line in enumerate(self.steps)}
        self.judged: list[Judged] = []

    def run(self) -> None:
        self.open()
        for entry in self.inherited.assumed:
            list(self.take(entry))
        for entry in self.part.entries:
            for judged in self.take(entry):
                self.judged.append(judged)
                self.judge.record.lost += judged.is_lost
        begun = False
        for each, following in zip(self.judged, [*self.judged[1:], None], strict=False):
            begun = begun or bool(each.outcome and each.outcome.status != GIVEN)
            if (
                begun
                and each.link
                and each.outcome
                and each.outcome.defines
                and self._is_idle(each.link, each.outcome, following)
            ):
                each.outcome = unsupported(each.outcome, each.outcome.defines[0])
            if isinstance(each.entry, d.Meaning) and not each.trouble:
                each.trouble = self._tried(partial(declaring.check_meaning, self.scope, each.entry))

    def _is_idle(self, link: Link, outcome: Outcome, following: Judged | None) -> bool:
        """After the set-up, a formula for a name that nothing lays down and no other line uses is a result."""
        if (
            not outcome.defines
            or link.line.role is not Role.OPEN
            or link.line.aside
            or not link.opens
            or is_literal(link.right)
        ):
            return False
        goes_on = following and following.link and following.link.chain is link.chain
        target = outcome.defines[0]
        return not (goes_on or outcome.is_usual) and self.inherited.uses[target.name.removesuffix("_squared")] < 2

    def open(self) -> None:
        scope, part, inherited, record = self.scope, self.part, self.inherited, self.judge.record
        setting_up.open_model(scope)
        marks = () if part.follows and not part.apart else (Mark.INHERITED,)
        described = {
            family_name(node) for each in part.entries if isinstance(each, d.Described) for node in each.symbols
        }
        for key, (line, target, body) in inherited.definitions.items():
            if target.name not in described:
                is_old = part.wide and not inherited.is_recent(key)
                scope.pending[key] = partial(self._inherit, line, target, body, marks, is_old)
        for name, meaning in inherited.meanings.items():
            if (
                part.apart
                and role_of(meaning.value) == "beta_hat"
                and spelled(name)[0]
                and name not in inherited.shared
            ):
                continue  # Its spelling allows that meaning, and others too.
            if name not in described | part.usage.assigned or part.follows or name in inherited.shared:
                declaring.register(scope, meaning, *(() if name in inherited.shared else marks))
        for line in self.steps[::-1]:
            if equation := equation_in(line.statement):
                for meaning in declaring.fitted_meanings(scope, equation, line.statement):
                    declaring.register(scope, meaning)
        for entry in part.entries[::-1]:
            if isinstance(entry, d.Meaning):
                declaring.register(scope, entry)
        earlier, record.lost = inherited.judge.record if inherited.judge else None, inherited.lost
        if part.follows or part.apart:
            scope.state.answers |= inherited.sums_of_squares()
        if part.follows and inherited.judge and earlier and earlier.scope.m is scope.m:
            record.worksheet.books = list(earlier.worksheet.books)
            solved = inherited.judge.solving
            is_other = part.usage.has("ridge", "weights") and solved.estimate() not in (None, scope.m.beta_hat)
            if is_other and solved.criterion is not None:
                self.judge.solving.take(solved.criterion, solved.parameters)  # The section only names its method.
        if part.apart and earlier and earlier.scope.m.X == scope.m.X:
            scope.hypotheses.lapsed += inherited.equations()

    def _inherit(self, line: Line, target: Target, body: s.Node, marks: tuple[Mark, ...], is_old: bool) -> None:
        """A usual symbol that an earlier problem defined in its own way has its usual meaning again, if that fits."""
        scope = self.scope
        standing = FREE if target.parameters else definitions.standing_of(scope, target)[1]
        if standing < FIRM and (not marks or scope.ask(f"{target.name} is as before", (not is_old, is_old))):
            definitions.make_elsewhere(scope, line, target, body, *marks)

    def _tried(self, job: Callable[[], object]) -> str:
        try:
            job()
        except (Unknown, BetahatError) as error:
            return str(error)
        return ""

    def take(self, entry: ScriptEntry) -> Iterator[Judged]:
        scope, record = self.scope, self.judge.record
        if isinstance(entry, Line):
            checkpoint.get()(entry.span)
            self._prepare(entry)
            if entry.is_step and not entry.statement.relations:
                yield Judged(record, entry)
            yield from (Judged(record, entry, link, outcome) for link, outcome in self.judge.line(entry))
            if entry.statement.boxed and not entry.is_step:
                yield Judged(record, entry, trouble="this is given as a result, but nothing says what it is equal to")
        elif isinstance(entry, s.Table):
            record.worksheet.table(entry, self._bare_meaning, scope.m)
        elif isinstance(entry, s.Unreadable):
            yield Judged(record, entry)
        else:
            trouble = self._tried(partial(self._declare, entry))
            if trouble or isinstance(entry, d.Faulty):
                record.unread.append(d.Unread(d.Subject.SAMPLE, span=entry.span, note=entry.text))
            yield Judged(record, entry, trouble=trouble)

    def _declare(self, entry: d.Declaration) -> None:
        record, solving = self.judge.record, self.judge.solving
        if isinstance(entry, d.Described):
            declaring.describe(record, entry)
        elif isinstance(entry, d.Meaning):
            declaring.register(self.scope, entry)
        elif isinstance(entry, d.Model):
            setting_up.set_up(record, entry)
        elif isinstance(entry, d.Unread) and entry.subject is d.Subject.LETTERS:
            record.unfamiliar = entry
        elif isinstance(entry, d.Unread):
            record.unread.append(entry)
        elif isinstance(entry, d.Marker) and entry.word == "solve":
            solving.cued = True
        elif isinstance(entry, d.Marker) and entry.word == "end":
            declaring.end(record)

    def _bare_meaning(self, node: s.Node) -> Expr | None:
        self.scope.observation, self.scope.moving = None, False
        return self.scope.first(partial(self.scope.build, node)).value

    def _prepare(self, line: Line) -> None:
        """Put in force what nearby lines say of this one: "where A = …" and "for i ≠ j"."""
        scope, place = self.scope, self.places.get(line)
        scope.line = line
        if place is None:
            return
        names = set(line.names)
        if line.statement.relations[:1] and line.statement.relations[0].sign == "~":  # The ν of χ²_ν.
            names |= {node.text for node in line.nodes if isinstance(node, s.Name)}
        for other in self.steps[place + 1 : place + AHEAD]:
            self._look_ahead(line, other, names)
        after = [
            other
            for other in self.steps[place + 1 : place + 2]
            if other.aside
            or not other.display
            and other.paragraph == line.paragraph
            and not self._opens_next(place + 1)
        ]
        before = (
            other
            for other in self.steps[max(0, place - AHEAD) : place][::-1]
            if line.paragraph - other.paragraph <= (other is self.steps[place - 1] and line.display) and not other.aside
        )
        conditions = (assuming.index_condition(other) for other in (*after, *before) if other.statement.relations)
        scope.hypotheses.local = next(filter(None, conditions), list[Hypothesis]()) or (
            scope.hypotheses.local if line.continued else []
        )

    def _opens_next(self, place: int) -> bool:
        """A condition that is supposed belongs to what comes after it."""
        following = self.steps[place + 1 : place + 2]
        return self.steps[place].role is Role.SUPPOSE and bool(following) and following[0].role is Role.CLAIM

    def _look_ahead(self, line: Line, other: Line, names: set[str]) -> None:
        scope, statement = self.scope, other.statement
        target = target_of(statement.sides[0])
        if not target or target.name not in names or target.name in ("i", "j", "l") or not statement.relations:
            return
        body, key = statement.sides[1], definitions.key_of(target)
        if statement.relations[0].sign not in ("=", ":=", "≡") or isinstance(body, (s.Unreadable, s.Blank)):
            return
        near = other.paragraph == line.paragraph
        announced = (
            other.role in (Role.DEFINE, Role.GIVEN)
            or (other.aside and other.role is Role.OPEN)
            or (other.role is Role.SUPPOSE and near)
        )
        taken = (
            key in scope.state.definitions
            or target.name in (*scope.state.variables, *scope.usage.meant)
            or key in scope.ahead
        )
        own = target_of(line.statement.sides[0])
        varied = (each for node in line.nodes if isinstance(node, s.Derivative) for each in node.variables)
        taken = taken or target.name in spelled_in(
            *(own.parameters if own and not is_defined_function(own.node) else ()), *varied
        )
        if not announced or taken or (own and own.name == target.name) or not (near or any(symbols_in(body))):
            return
        if (
            target.name in scope.letters.coefficients
            or "arbitrary" in scope.properties_of(target.name)
            or target.name in spelled_in(body)
            or not definitions.definable(scope, statement.sides[0])
        ):
            return
        standing = FREE if target.parameters else definitions.standing_of(scope, target)[1]
        usual_letters = spelled_in(body) <= {"X", "y", "Y", "I", "I_n", "H", "beta_hat", "n"}
        if standing < USUAL or (
            standing == USUAL and (other.role is Role.DEFINE or not (usual_letters or other.display))
        ):
            scope.ahead.add(key)
            scope.pending[key] = partial(definitions.make_elsewhere, scope, other, target, body, Mark.AHEAD)


def _settled(part: Part, options: Options, inherited: Inheritance) -> Run:
    """Start again whenever a later line reveals a size that an earlier one left open."""
    sizes: dict[Expr, Expr] = {}
    while True:
        run = Run(part, options, inherited, sizes)
        with suppress(Restart):
            run.run()
            return run
        sizes = run.scope.kept_sizes()


class Result:
    """A part as it was judged. What is undecided in the usual terms is judged again in the text's own."""

    def __init__(self, part: Part, options: Options, inherited: Inheritance) -> None:
        self.part = part = replace(part, usage=Usage().absorb(part.usage))
        options.pin(part.usage)
        runs = [first := _settled(part, options, inherited)]
        if first.scope.regression and not options.model and any(map(own_terms.is_doubtful, first.judged)):
            usage = own_terms.usage_in_own_terms(part.usage, part.lines)
            runs.append(_settled(replace(part, usage=usage), Options(), inherited))
        self.judge, self.lasting = first.judge, list(filter(lasts, first.judged))
        self.judged = own_terms.merged(first.judged, runs[1].judged) if runs[1:] else first.judged
        self.lost = first.judge.record.lost - inherited.lost
        outcomes = [each.outcome for run in runs for each in run.judged if each.outcome]
        self.asked = set().union(*(run.scope.pending.asked for run in runs))
        self.defined = [each.defines[0].name.removesuffix("_squared") for each in outcomes if each.defines]
        self.has_doubts = any(each.status not in (GIVEN, PROVED, TESTED) for each in outcomes)


def results_of(script: list[ScriptEntry], options: Options, memo: Memo) -> Iterator[tuple[Result, list[ScriptEntry]]]:
    """Each with the entries whose assumptions it inherits. A part is judged again only if what it read has changed."""
    steps = (line for line in script if isinstance(line, Line) and line.is_step)
    inherited = Inheritance(Counter(name for line in steps for name in line.names))

    def read(result: Result) -> object:
        return options, inherited.read_by(result.part, result.asked, result.defined, result.has_doubts)

    for part in parts_of(script, memo):
        inherited.open(part)
        result = memo.reading(read, Result, part, options=options, inherited=inherited)
        yield result, inherited.assumed
        inherited.close(part, result.judge, result.lasting, result.lost)
