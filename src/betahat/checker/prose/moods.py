"""What the words before a formula make of it: a definition, a hypothesis, a conclusion, or something not asserted."""

from __future__ import annotations

import re
from collections.abc import Iterator

from betahat.checker.declarations.script import Proposal
from betahat.checker.formulas.lines import Role
from betahat.checker.formulas.spelling import spelled
from betahat.checker.formulas.symbols import (
    INDEX_LETTERS,
    index_letters,
    is_list,
    is_literal,
    name_of,
    spelled_in,
    written,
    written_or_square,
)
from betahat.checker.prose.sentences import FORMULA, Sentence, Token
from betahat.checker.prose.words import phrase
from betahat.reader import syntax as s

CONTEXT = 300  # Characters of a sentence, before a formula, that bear on it.
# The last of these before a formula gives its role.
_CUES = {
    "define": r"let(?!'s| us)|letting|defin(?:e|ed|es|ing)|denot(?:e|ed|es|ing)|"
    r"put(?! in| th| it)|abbreviat\w+|call|name|redefine",
    "assume": r"assum\w+|suppos\w+|such that|s\.t\.|subject to|impos\w+|provided|requir(?:e|es|ing)|throughout",
    "suppose": r"if|when(?:ever)?|under|unless|in (?:the|this) (?:special )?case|imagine",
    "given": r"writ(?:e|ing)|set|setting|tak(?:e|ing)|consider|choos(?:e|ing)|pick|introduc\w+|fix|partition\w*|where|"
    r"m(?:in|ax)imi[sz]e(?= $)|with|here|for(?: any| all| every| each| some)?|given(?! by)|"
    r"satisf\w+|obeys?|constraints?|conditions?|must|needs?|demand|"
    r"restrictions?|propert(?:y|ies)|hypothes[ie]s|only if|iff|"
    r"(?:chosen|scaled|normali[sz]ed|standardi[sz]ed|centred|coded)(?:[a-z ,]*? so that| so)",
    "open": r"using|uses?|used|as|recall(?:ing)?|by|have|notice|note|observe|see|can be written|can write|rewrit\w+",
    "claim": r"then|so(?! does| do )|thus|hence|therefore|since|because|giv(?:es|ing)|"
    r"(?:we|to|i|you|and) get|obtain\w*|yield\w*|show(?:s that|n|ed)?|answer|"
    r"prove[sd]?|verify|(?:it|there|which) follows|follows(?= that| from)|"
    r"implies|becomes?|find|found|conclude|leads?|reduces?|simplif\w+|expand\w*|"
    r"substitut\w+|equals|claim|consequently|whence|arrive at|clearly|obviously|evidently",
    "maybe": r"not (?:true|the case|generally|in general|follow|satisfy|have|imply|conclude|(?:assum|suppos|impos)\w+)|"
    r"(?<!or )false|(?:incorrect|wrong)(?:ly(?! (?:omit|leave|drop|includ|fit|regress|ignor)))?|"
    r"tempt\w+|cannot (?:write|say|conclude|use)|whether(?=[^:]*$)|"
    r"(?:errat(?:um|a)|typo|misprint):|mistake\w*|common (?:\w+ )?(?:error|mistake):?|"
    r"rather than|instead of|for (?:a )?contradiction|"
    r"(?:student|classmate|friend|colleague) (?:wrote|claims)|"
    r"reject|(?:thought|believed|guessed)(?: that)?|true or false|first (?:attempt|try|guess)",
}
_CUE = phrase("|".join(f"(?P<{role}>{words})" for role, words in _CUES.items()))
_DENIED_AFTER = re.compile(
    r"\W*(?:which |but (?:that|this) )?(?:is|was|would be) (?:false|wrong|incorrect|not true|nonsense|absurd)|"
    r",? (?:al|even )?though (?:the )?(?:tru|in (?:fact|truth|reality))|"
    r"\W*which is an? (?:typo|misprint|slip|mistake|error)|"
    r"\W*(?:which )?(?:does not|need not|fails to|cannot) (?:hold|be right)|(?: for [\w ]+)?\?$"
)
_ASSUMED_AFTER = re.compile(r",? (?:so|and|which) (?:we |let us |let's )?(?:\w+ )?assume(?: that| this| so)?\s*$")
_OPEN_LIST = phrase(r"assume|suppose|let|define|put|given|satisf\w+|conditions|constraints|assumptions")
_RULE = phrase(r"rules?|identity|property|for (?:any|all) (?!⟦)|for (?:scalars|a random)|in general|recall")
_SOLVING = phrase(
    r"to (?:be )?(?:zero|0|⟦X[^⟧]*⟧)|(?:is|are|be|equals?) (?:zero|0)|vanish\w*|first.order|focs?|solv\w+|solutions?|"
    r"(?:normal|estimating) equations?|moment conditions?|"
    r"orthogonal|perpendicular|m(?:in|ax)im(?:i[sz]\w+|um)|optim\w+|"
    r"stationar\w+|critical|closed.form|equat(?:e|ing)"
)
_SYSTEM = phrase(r"(?:normal|estimating) equations?|(?:moment|first.order) conditions?|focs?|solves?|system")
_DEFINITION = re.compile(r"\W*(?:by )?definition(?: of)?\W*", re.IGNORECASE)
_PICKS = re.compile(
    r"\b(?:those|observations|cases|units|subjects|individuals) (?:with|that have|having|for which|where) $"
)
TESTED = re.compile(
    r"\btest(?:s|ing)?(?: of| for| that| whether)?(?: the(?: \w+)? (?:hypothesis|restriction|null)(?: that)?)? $"
)
_FOR_SOME = re.compile(r" (?:(?:for|if|in) (?!all|every|each|any|⟦)|otherwise)")
_CONDITION = re.compile(rf"[, ]*\(?(?:if|when|whenever|provided|assuming|as long as|for)(?: that)? ({FORMULA})[ ,.)]*$")


def _role(before: str, after: str) -> Role:
    """A cue that does not stand next to its formula only marks it as part of the set-up."""
    if _DENIED_AFTER.match(after) and not (after.endswith("?") and re.match(r"\W*(?:what|how|why|which)\b", before)):
        return Role.MAYBE
    if _ASSUMED_AFTER.match(after):
        return Role.ASSUME
    cues = list(_CUE.finditer(before))
    doubts = (cue for cue in cues[-2:] if cue.lastgroup == "maybe")
    if any(cue is cues[-1] or not re.search("[:;] |, and ", before[cue.end() :]) for cue in doubts):
        return Role.MAYBE
    for cue in reversed(cues):
        if cue.lastgroup == "open" and cue is not cues[0]:
            assumed = cues[0].lastgroup == "assume" and "we " not in before
            if assumed or cue[0] in ("as", "by"):
                continue
        if role := _role_by(cue, before, after):
            return role
    return Role.OPEN


def _role_by(cue: re.Match[str], before: str, after: str) -> Role | None:
    """None if the cue does not bear on the formula."""
    kind, rest = cue.lastgroup or "", before[cue.end() :]
    sets_up = kind == "given" or (kind in ("assume", "suppose") and not _OPEN_LIST.fullmatch(cue[0]))
    if sets_up and re.search(FORMULA, rest) and "⟧ ⟦" in f"{rest}⟦":  # A new line of a list of results.
        return Role.OPEN
    words = re.findall(r"[a-z]+", re.sub(r"⟦[^⟧]*⟧|\b(?:and|that|also|now|further|both|in addition)\b", "", rest))
    if cue[0].startswith("set") and _SOLVING.search(rest):
        return Role.OPEN
    if cue[0] == "for" and len(words) > (0 if ":" in rest else 3):
        return None
    if cue[0].startswith("satisf") and re.search(r"\b(?:every|any|all|always)(?: \w+)? $", before[: cue.start()]):
        return Role.CLAIM
    listing = _OPEN_LIST.fullmatch(cue[0]) or re.match(r"\W*[^.]*\band\b[^.]*⟦[DR]", after) or rest.endswith("and ")
    if kind != "claim" and re.search(r"[,;]\s*(?:the [\w -]+ (?:is|are):?\s*)?$", rest) and not listing:
        return Role.OPEN
    after_formula = re.search(rf"{FORMULA}\s*$", rest)
    direct = len(words) <= (0 if kind == "suppose" else 1) and not after_formula
    if (kind in ("assume", "suppose") and not direct) or (cue[0] == "call" and after_formula):
        return Role.GIVEN
    return Role("" if kind == "open" else kind)


def _is_defined_in_margin(statement: s.Statement) -> bool:
    named = (
        each.sides[0] for remark in statement.remarks for each in remark.statements if _DEFINITION.fullmatch(each.words)
    )
    return statement.sides[0] in named or any(_DEFINITION.fullmatch(remark.text) for remark in statement.remarks)


def _is_case(statement: s.Statement, before: str, after: str) -> bool:
    """dᵢ = 1 that picks out some observations, or gives the value for them, is not said of all."""
    if len(statement.sides) != 2 or not is_literal(statement.sides[1]) or not (found := written(statement.sides[0])):
        return False
    is_one_of_two = re.match(rf".*⟦D\d+:{re.escape(found.symbol.name)}⟧ otherwise| otherwise", after)
    return bool(_PICKS.search(before) or is_one_of_two or (index_letters(found) and _FOR_SOME.match(after)))


def _is_relabelled(token: Token, before: str) -> bool:
    """In "new Sxx = 4 Sxx", the word is part of the name."""
    is_taken = token.name in spelled_in(*token.statement.sides[1:])
    return is_taken and bool(re.search(r"\b(?:new|rescaled|transformed) $", before))


def _is_reported(token: Token, before: str) -> bool:
    """As in "it gives b = 2": a number that the text need not have worked out."""
    sides = token.statement.sides
    listed = re.search(r"\bgiv(?:es|ing) (?:⟦D[^⟧]*⟧,? (?:and )?)*$", before)
    worded = "giving" in before or (len(sides) == 2 and "it gives" in before)
    return bool(listed and worded and is_literal(sides[-1]) and written_or_square(token.node))


def _is_subject(token: Token, before: str, after: str) -> bool:
    """In "then Q = ε'Aε has …" and "then Z = … ~ N(0, 1)", what is concluded comes after the name."""
    has_law = [relation.sign for relation in token.statement.relations] == ["=", "~"]
    goes_on = has_law or re.match(r" (?:is|has|satisfies|follows) ", after)
    return bool(goes_on and written(token.node) and re.search(r"\bthen,? $", before))


def _is_rule(sentence: Sentence, statement: s.Statement, before: str, after: str) -> bool:
    if [relation.sign for relation in statement.relations] != ["="] or sentence.text.startswith("⟦D", len(before)):
        return False
    return bool(_RULE.search(f"{before[-80:]} {'' if statement.remarks else after[:80]}"))


def roles(sentence: Sentence) -> Iterator[Proposal]:
    formulas, lead = sentence.formulas(), sentence.lead.text[-CONTEXT:] if sentence.lead else ""
    solving = _SOLVING.search(f"{lead} {sentence.text}")
    for number, (token, before, after) in enumerate(formulas):
        line, role = token.line, _role(before[-CONTEXT:], after[:CONTEXT])
        if not line or line.continued and role is not Role.MAYBE:
            continue
        if role is Role.DEFINE and token.name in (each.name for each, _, _ in formulas[:number]):
            role = Role.OPEN
        if role is Role.CLAIM and (_is_reported(token, before) or _is_subject(token, before, after)):
            role = Role.OPEN
        if role is not Role.MAYBE and _is_defined_in_margin(line.statement):
            role = Role.GIVEN
        if role is not Role.MAYBE and (
            _is_case(line.statement, before, after) or TESTED.search(before) and not line.display
        ):
            role = Role.SKIP
        if role is Role.OPEN and _is_relabelled(token, before):
            role = Role.MAYBE
        if solving and not number:
            yield Proposal(token.place, "solve", sentence.span)
        if role is not Role.SUPPOSE and (condition := _condition(sentence, after)):
            yield Proposal(token.place, f"suppose {condition}", sentence.span)
        if role in (Role.OPEN, Role.CLAIM, Role.GIVEN) and _is_rule(sentence, line.statement, before, after):
            role = Role.RULE
        elif (
            role is Role.OPEN
            and not written(token.node)
            and _SYSTEM.search(before + after[:40] if line.statement.remarks else before)
        ):
            role = Role.GIVEN
        if role is not Role.OPEN and (line.role is Role.OPEN or role is Role.MAYBE):
            yield Proposal(token.place, role.value, sentence.span)


def _condition(sentence: Sentence, after: str) -> str:
    """A condition that closes its sentence holds for what comes before it."""
    if not (found := _CONDITION.match(after)):
        return ""
    statement = sentence.tokens_in(found[1])[0].statement
    if len(statement.relations) != 1 or statement.relations[0].sign == "∈":
        return ""
    return "" if name_of(statement.sides[0]) in INDEX_LETTERS or is_list(statement.sides[1]) else spelled(statement)
