"""Families of assumptions, each with statements that follow, near misses, and recipes for samples that satisfy it.

Formulas are Python on the names in `assumed.py`. `[a|b]` is a random choice, and `;` separates formulas. A recipe
assigns what the assumptions constrain, one recipe for each family of solutions; all else is drawn at random.
Contradictory assumptions have no recipe. A near miss may happen to be true: the samples decide.
"""

import re
from dataclasses import dataclass, replace
from random import Random

MODELS = {
    "generic": {},
    "k=1": {"k": 1},
    "normal": {"errors": "normal"},
    "no intercept": {"intercept": False},
    "n=4, k=1": {"n": 4, "k": 1},
    "n=3, k=1": {"n": 3, "k": 1},
}


@dataclass(frozen=True)
class Case:
    assume: tuple
    statement: str
    true: bool  # By construction.
    recipes: tuple
    independent: tuple = ()  # The recipes that are left once a verdict lists independence among its facts.
    implied: tuple = ()  # What the stated moments require of the constants.
    sizes: tuple = (3, 4)
    model: str = ""
    family: str = ""

    def __str__(self):
        return f"[{self.family}; {self.model}]  {'; '.join(self.assume) or 'nothing assumed'}  ⊢  {self.statement}"


def chosen(rng, text):
    while "[" in text:
        text = re.sub(r"\[([^][]*)\]", lambda found: rng.choice(found[1].split("|")), text)
    return text


def formulas(rng, text):
    return [each.strip() for each in chosen(rng, text).split(";") if each.strip()]


def reworded(rng, formula):
    """The same equation: turned round, scaled, or with everything on one side."""
    if " = " not in formula or rng.random() < 0.55:
        return formula
    forms = ["{1} = {0}", "{1} = {0}", "2*({0}) = 2*({1})", "{0} - ({1}) = 0", "-({1}) = -({0})"]
    return rng.choice(forms).format(*formula.split(" = "))


def case(rng, assume, recipes, truths, misses, implied="", **rest):
    """`recipes` are separated by `//`."""
    true = bool(truths) and rng.random() < 0.4
    statement = reworded(rng, rng.choice(formulas(rng, truths if true else misses)))
    facts = formulas(rng, assume)
    if "gradient" not in statement:  # A derivative holds fixed what stands on the right of an equation.
        facts = [reworded(rng, each) for each in facts]
    facts = [each.replace("c = Var(z.T*y)", "Var(z.T*y) = c") for each in facts]  # The first only names a moment.
    rng.shuffle(facts)
    recipes = () if recipes is None else tuple(each.strip() for each in recipes.split("//"))
    return Case(tuple(facts), statement, true, recipes, implied=tuple(formulas(rng, implied)), **rest)


# A statistic is its value at ε = 0, plus a matrix times ε.
STATISTICS = [
    ("eps", "zero", "I"),
    ("y", "X*beta", "I"),
    ("beta_hat", "beta", "((X.T*X).inv()*X.T)"),
    ("e", "zero", "(I - H)"),
    ("H*y", "X*beta", "H"),
    ("y_bar", "one.T*X*beta/n", "(one.T/n)"),
    ("v.T*eps", "0", "v.T"),
    ("A*y", "A*X*beta", "A"),
    ("Sum(lambda r: eps.at(r), 1, n)", "0", "one.T"),
]


def consequences(statistic, mean, covariance):
    """What follows if the errors have this mean and this covariance. None stands for the default."""
    name, centre, L = statistic
    M, V = f"({mean})" if mean else "zero", f"({covariance or 'sigma**2*I'})"
    bias = f" + (X.T*X).inv()*X.T*{M}" * bool(mean)
    return [
        *[f"E({name}) = {centre}" + f" + {L}*{M}" * bool(mean), f"Var({name}) = {L}*{V}*{L}.T"] * 3,
        f"E(eps.at(1)) = {M}.at(1)",
        f"E(beta_hat.at(p)) = (beta{bias}).at(p)",
        f"Cov({name}, y) = {L}*{V}",
        f"Var(y.at(n)) = {V}.at(n, n)",
        f"[Cov(y.at(1), eps.at(2)) = {V}.at(1, 2)|Cov(eps.at(i), eps.at(j)) = {V}.at(i, j)]",
        f"E(eps*eps.T) = {V} + {M}*{M}.T",
        f"E(e.T*e) = ((I - H)*{V}).trace() + {M}.T*(I - H)*{M}",
    ]


def errors(rng, assume, mean, covariance, setup):
    """The assumptions fix both moments of the errors. Most near misses hold under the default."""
    statistic, V = rng.choice(STATISTICS), covariance or "sigma**2*I"
    truths = consequences(statistic, mean, covariance)
    others = [(None, None)] * 3 + [(None, covariance), (mean, None), (f"-({mean or 'one'})", f"2*({V})")]
    misses = [each for other in others for each in consequences(statistic, *other) if each not in truths]
    recipe = f"{setup}; eps = {mean or 'zero'} + root({V})*noise(n)"
    return case(rng, assume, recipe, "; ".join(truths), "; ".join(misses), f"{V} >= 0")


def whole_moments(rng):
    M = rng.choice([None, None, None, "mu*one", "Z*g", "z", "X*q", "one", "z - mu*one"])
    V = rng.choice([None] * 4 * bool(M) + ["V", "sigma**2*V", "tau**2*I", "2*sigma**2*I", "sigma**2*I + w*w.T"])
    mean = f"""[E(eps) = {M}|E(y) = X*beta + {M}|HasMean(eps, {M})|HasMean(y, X*beta + {M})|E(3*eps) = 3*({M})
        |E(eps - ({M})) = 0|E(y - X*beta) = {M}|E(eps.T) = ({M}).T|E(y + one) = X*beta + one + {M}]"""
    square = f"E(eps*eps.T) = {V}" + f" + ({M})*({M}).T" * bool(M)
    spread = f"""[Var([eps|y|y - X*beta|eps + one|-y]) = {V}|Cov([y|eps], [y|eps]) = {V}|HasCovariance([y|eps], {V})
        |Var(2*eps) = 4*({V})|{square}|E((y - E(y))*(y - E(y)).T) = {V}]"""
    return errors(rng, f"{mean if M else ''}; {spread if V else ''}", M, V, "V = S*S.T")


ENTRY_MEANS = [
    ("E(eps.at(i)) = mu", "mu*one"),
    ("E(eps.at(j) - 1) = 0", "one"),
    ("E(eps.at(i)) = gamma*z.at(i)", "gamma*z"),
    ("E(y.at(i)) = (X*beta).at(i) + z.at(i)", "z"),
    ("E(y.at(i)) = mu", "mu*one - X*beta"),
]
ENTRY_COVARIANCES = [
    ("Var([eps|y].at(i)) = sigma**2*w.at(i)[|; w > 0]", "sigma**2*Diagonal(w)"),
    ("Var([eps|y].at([i|j])) = tau**2", "tau**2*I"),
    ("Cov([eps|y].at(i), [eps|y].at(j)) = rho*sigma**2; i != j", "sigma**2*((1 - rho)*I + rho*one*one.T)"),
    ("Cov(y.at(i), y.at(j)) = rho; Var(y.at(i)) = 1; i != j", "(1 - rho)*I + rho*one*one.T"),
    ("Cov([eps|y].at(i), eps.at(j)) = V.at(i, j)", "V"),
]
ENTRY_SQUARES = [
    ("E(eps.at(i)**2) = w.at(i)", "Diagonal(w)"),
    ("E(eps.at(i)*eps.at(j)) = rho*sigma**2; i != j", "sigma**2*((1 - rho)*I + rho*one*one.T)"),
]


def entrywise_moments(rng):
    if rng.random() < 0.15:
        assume = "E(y.at(i)) = beta.at(1) + beta.at(2)*x(i) + gamma*x(i)**2"
        squares = "Sum(lambda r: (x(r) - Sum(lambda s: x(s), 1, n)/n)*x(r)**{}, 1, n)".format
        truths = f"E(beta_hat.at(2)) = beta.at(2) + gamma*{squares(2)}/{squares(1)}; E(eps.at(1)) = gamma*x(1)**2"
        recipe = "eps = gamma*Diagonal(X*second)**2*one + sigma*noise(n)"
        misses = "E(beta_hat.at(2)) = beta.at(2)[| + gamma]; E(beta_hat) = beta; E(e) = 0; E(eps.at(n)) = [0|gamma]"
        return case(rng, assume, recipe, truths, misses, model=rng.choice(["k=1", "n=4, k=1"]))
    mean, M = rng.choice(ENTRY_MEANS + [("", None)] * 6)
    spread, V = rng.choice(ENTRY_COVARIANCES + ([("", None)] * 8 if M else ENTRY_SQUARES))
    return errors(rng, f"{mean}; {spread}", M, V, "V = S*S.T; w = abs(w); rho = rho/7")


FREE_MEAN, FREE_SPREAD = "eps = u + sigma*noise(n)", "eps = S*noise(n)"
DEFAULT_MEANS = "E(beta_hat) = beta; E([eps|e|eps.at(2)|X.T*eps]) = 0; E(y) = X*beta; E(eps.T*eps) = n*sigma**2"
DEFAULT_SPREADS = "Var([y|eps]) = sigma**2*I; Var(y_bar) = sigma**2/n; Var(beta_hat) = sigma**2*(X.T*X).inv()"
# Each row: the assumptions, the recipes, what follows, and near misses.
PARTIAL_MOMENTS = [
    ("E([z.T*eps|eps.T*z]) = 1", f"u = u + z*(1 - z.T*u)/(z.T*z); {FREE_MEAN}",
     "E(z.T*y) = z.T*X*beta + 1; E(2*z.T*eps) = 2; Var(y) = sigma**2*I",
     f"E(z.T*eps) = 0; E(eps) = z/(z.T*z); {DEFAULT_MEANS}"),
    ("E(X.T*eps) = q", f"q = X.T*u; {FREE_MEAN}", "E(beta_hat) = beta + (X.T*X).inv()*q",
     f"q = 0; E(eps) = X*(X.T*X).inv()*q; {DEFAULT_MEANS}"),
    ("E([one.T*eps|Sum(lambda r: eps.at(r), 1, n)]) = c", f"c = one.T*u; {FREE_MEAN}",
     "E(y_bar) = (one.T*X*beta + c)/n", f"c = 0; E(eps.at(1)) = c/n; {DEFAULT_MEANS}"),
    ("[E(eps.at(1)) = mu|E(y.at(1)) = (X*beta).at(1) + mu]", f"mu = u.at(1); {FREE_MEAN}",
     "E(2*eps.at(1) + 1) = 2*mu + 1", f"mu = 0; E(eps.at([1|i|n])) = 0; E(eps.at([2|i|n])) = mu; {DEFAULT_MEANS}"),
    ("[E(eps) != 0|E(y) != X*beta|E(eps) > 0|E(eps.at([1|i])) [>|>=|!=] 0|E(one.T*eps) > 0]",
     f"u = abs(u); {FREE_MEAN}", "Var(eps) = sigma**2*I; E(y) = X*beta + E(eps)",
     f"E(eps.at(1)) <= 0; {DEFAULT_MEANS}"),
    ("Var(z.T*[eps|y]) = c", f"{FREE_SPREAD}; c = Var(z.T*eps)", "Var(2*z.T*y) = 4*c; c >= 0; E(beta_hat) = beta",
     f"c = sigma**2*z.T*z; {DEFAULT_SPREADS}"),
    ("Var([eps|y].at(1)) = tau**2", "eps = Diagonal(w)*noise(n); tau = abs(w.at(1))", "Var(3*y.at(1)) = 9*tau**2",
     f"tau = sigma; Var(y.at([1|i])) = sigma**2; Var(y.at([2|i])) = tau**2; {DEFAULT_SPREADS}"),
    ("Cov([eps|y].at(1), eps.at(2)) = c",
     "eps = sigma*root(I + (eye(n, 1) + eye(n, -1))/3)*noise(n); c = sigma**2/3", "Cov(y.at(2), y.at(1)) = c",
     f"c = 0; Cov(y.at(1), y.at(2)) = 0; Cov(y.at(1), y.at(3)) = c; {DEFAULT_SPREADS}"),
    ("[Var(eps) [!=|>=] sigma**2*I|Var(y.at([1|i])) [>|!=] sigma**2]", "eps = sigma*root(I + Diagonal(w)**2)*noise(n)",
     "E(beta_hat) = beta; Var(y) = Var(eps)", f"Var(y.at(1)) <= sigma**2; {DEFAULT_SPREADS}"),
    ("Var([y|eps]) = A", f"A = S*S.T; {FREE_SPREAD}", "A.T = A; z.T*A*z >= 0; A.at(1, 2) = A.at(2, 1); A.trace() >= 0",
     f"A = sigma**2*I; A.at(1, 2) = 0; A*A = A; {DEFAULT_SPREADS}"),
]  # fmt: skip
TIED = [
    ("[HasMean(u, zero)|IsRandom(u)|E(u) = 0|]; [u = eps|y = X*beta + u|2*u = 2*eps|u - eps = 0]", "u = eps",
     "Cov(u, y) = sigma**2*I; Var(u + eps) = 4*sigma**2*I; E(u) = 0",
     "Cov(u, [y|eps]) = 0; Var(u) = 0; E(u.T*eps) = 0"),
    ("[|IsRandom(u)]; [u = A*y + z|u - z = A*y|u - A*eps = A*X*beta + z]", "u = A*y + z",
     "Var(u) = sigma**2*A*A.T; E(u) = A*X*beta + z", "Var(u) = 0; E(u) = u; Cov(u, y) = 0; E(u*u.T) = u*u.T"),
    ("[IsRandom(c)|HasMean(c, mu)|E(c) = mu|Var(c) = tau**2]; [2*a = c|a + a - c = 0|2*a = b; b = c|a = c/2]",
     "c = mu + tau*noise(1); a = c/2; b = c", "Var(a) = Var(c)/4; E(a) = E(c)/2; Cov(a, c) = Var(c)/2",
     "Var(a) = [0|Var(c)]; E(a) = a; Cov(a, c) = 0; E(a*c) = a*E(c); E(a**2) = E(a)**2"),
    ("[IsRandom(c)|Var(c) = 1]; a + b = c", "c = noise(1); a = c - b // c = noise(1); b = c - a",
     "Var(a + b) = Var(c); E(a) + E(b) = E(c)", "Var([a|b|c|a + b]) = 0; Var([a|b]) = Var(c); E([a|b]) = c"),
    ("HasMean(u, zero); HasMean(v, zero); [v = -u|u + v = 0]; [Var(u) = I|HasCovariance(u, I)]", "u = noise(n); v = -u",
     "Cov(u, v) = -I; Var(u + v) = 0; Var(v) = I", "Cov(u, v) = 0; Var(u + v) = 2*I; E(u.T*v) = 0; Var(v) = 0"),
    ("[a - t**2 = 0|a = t**2|a + 1 = t**2 + 1]", "t = near(t); a = t**2",
     "gradient(a, t) = 2*t", "gradient(a, t) = [0|t]"),
]  # fmt: skip


def new_variables(rng):
    """Two random vectors or scalars. Those `declared` with HasMean may be called independent; `partner` is a link."""
    kinds = [("u", "v", "n", "I", "eps", "C"), ("a", "b", "1", "1", "eps.at(1)", "c")]
    U, W, size, unit, error, C = rng.choice(kinds)
    declared = rng.choice([[], [U], [U, W], [U, W]])
    partner = rng.choice([None, None, U, U, error])
    assume, misses, laws = [], [], {}
    truths = [f"Var({U} + {W}) = Var({U}) + Var({W}) + Cov({U}, {W}) + Cov({W}, {U})"]
    for name in (U, W):
        mean = rng.choice(["zero", "z", "mu*one"] if size == "n" else ["0", "mu", "2"])
        scale, has_mean, has_spread = rng.choice(["1", "tau", "2"]), rng.random() < 0.6, rng.random() < 0.6
        spread = f"{scale}**2*{unit}"
        laws[name] = f"{name} = {mean} + {scale}*noise({size}, {{}})".format
        if name in declared or has_mean:
            assume += [f"HasMean({name}, {mean})" if name in declared else f"E({name}) = {mean}"]
            truths += [f"E(3*{name} + {error}) = 3*{mean}"]
        if has_spread:
            assume += [f"[Var({name}) = {spread}|HasCovariance({name}, {spread})|Var(2*{name}) = 4*{spread}]"]
            truths += [f"Var(t*{name}) = t**2*{spread}"]
        elif name not in declared and not has_mean:
            assume += [f"IsRandom({name})"]
        misses += [f"[Var({name}) = [0|{spread}]|{name} = {mean}|E({name}) = [{name}|0|{mean}]]"]
        misses += [f"[Cov({name}, {error}) = 0|Var({name} + {error}) = Var({name}) + sigma**2*{unit}]"]
    dot = ".T*" if size == "n" else "*"
    misses += [f"Cov({U}, {W}) = 0; Var({U} - {W}) = Var({U}) + Var({W}); E({U}{dot}{W}) = E({U}){dot}E({W})"]
    link = f"; {C} = Cov({W}, {partner})" if partner else ""
    if partner:
        assume += [f"Cov({W}, {partner}) = {C}"]
        truths += [f"Cov(2*{W}, {partner}) = 2*{C}; Cov({partner}, {W}) = {C}{'.T' * (size == 'n')}"]
        misses += [f"{C} = 0; Cov({partner}, {W}) = [{C}|0]"]

    def recipes(apart):
        partners = (partner or "") if W in apart else f"{U}, eps"
        start = f"{laws[U]('' if U in apart else 'eps')}; {laws[W](partners)}"
        free = [f"; {name} = {name} + draw({size}, 1)" for name in (U, W) if not re.search(rf"(Mean|E)\({name}", text)]
        free += [f"; {name} = 3*{name} - 2*E({name})" for name in (U, W) if not re.search(rf"Var\({name}", text)]
        return start + "".join(free) + link

    text = "; ".join(assume)
    return case(rng, text, recipes([]), "; ".join(truths), "; ".join(misses), independent=(recipes(declared),))


def random_beta(rng):
    mean = rng.choice(["", "E(beta) = q", "HasMean(beta, q)"])
    spread = "[Var(beta) = tau**2*q*q.T|HasCovariance(beta, tau**2*q*q.T)|Var(beta) = tau**2*(X.T*X).inv()]"
    spread = chosen(rng, spread)
    noise = "q*noise(1, {})" if "q*q" in spread else "root((X.T*X).inv())*noise(p, {})"
    recipe = f"beta = {'q' if mean else 'draw(p, 1)'} + tau*{noise}".format
    truths = "Var(X*beta) = X*Var(beta)*X.T; E(beta_hat) = E(beta); Var(beta_hat - beta) = sigma**2*(X.T*X).inv()"
    misses = f"Var(beta) = 0; E(beta_hat) = [beta|q]; E(beta) = beta; Cov(y, beta) = 0; {DEFAULT_SPREADS}"
    misses += "; Var(y) = X*Var(beta)*X.T + sigma**2*I"
    independent = (recipe(""),) if "HasMean" in mean else ()
    return case(rng, f"{mean}; {spread}", recipe("eps"), truths, misses, independent=independent)


SQUARE_MISSES = "A.T = A; A = [0|I|-I]; A.det() = [0|1|-1]; A.trace() [=|=|>=] [0|1|n|n - 1|n - 2]; A*A.T = A.T*A"
EQUATIONS = [
    ("A*B = 0", "A = A*P*S.inv(); B = S*(I - P)*B", "B*A*B*A = 0; (B*A).trace() = 0; B.T*A.T = 0; A.det()*B.det() = 0",
     "B*A = 0; [A|B] = 0; [A|B].det() = 0; A.T*B = 0; A*C*B = 0; (A + B)**2 = A*A + B*B; A.trace()*B.trace() = 0"),
    ("A*B = 0; A.T = A; B.T = B", "A = Q*P*Diagonal(u)*Q.T; B = Q*(I - P)*Diagonal(v)*Q.T",
     "B*A = 0; (A + B)**2 = A*A + B*B", "[A|B] = 0; [A|B].det() = 0; A*C*B = 0; A.trace()*B.trace() = 0"),
    ("[A*A = I|A**2 = I|(A - I)*(A + I) = 0]", "A = S*(2*P - I)*S.inv()", "A**3 = A; A.inv() = A; A.det()**2 = 1",
     f"A.T*A = I; {SQUARE_MISSES}"),
    ("A*A = I; A.T = A", "A = Q*(2*P - I)*Q.T", "A.T*A = I; (A*z).T*A*z = z.T*z", f"z.T*A*z >= 0; {SQUARE_MISSES}"),
    ("[A*A = A|A*(I - A) = 0]", "A = S*P*S.inv() // A = P + 9*P*B*(I - P) // A = P + 9*(I - P)*B*P",
     "A**3 = A; (I - A)**2 = I - A; A.det()**2 = A.det()",
     f"A.T*A = A; (I - A).det() = 0; z.T*A*z >= 0; {SQUARE_MISSES}"),
    ("[A*A = A; A.T = A|A.T*A = A]", "A = Q*P*Q.T", "A*A.T = A; z.T*A*z >= 0; z.T*A*z <= z.T*z",
     f"(I - A).det() = 0; A.trace() [>|<] [0|n]; A.at(1, 2) = 0; {SQUARE_MISSES}"),
    ("[A.T*A = I|A*A.T = I]", "A = Q*(2*P - I)", "A*A.T = A.T*A; A.det()**2 = 1; A.inv() = A.T",
     f"A*A = I; (A [+|-] I).det() = 0; A.det() > 0; {SQUARE_MISSES}"),
    ("[A*A|A**2] = 0", "A = S*P*B*(I - P)*S.inv()", "A**3 = 0; (I + A)*(I - A) = I; [A.trace()|A.det()] = 0",
     f"A.T*A = 0; A*C*A = 0; A*C*A = (A*C).trace()*A; {SQUARE_MISSES}"),
    ("A*B = B*A", "B = A*A + c*A // A = c*I // B = c*I", "A*A*B = B*A*A; (A + B)*(A - B) = A*A - B*B",
     "A.T*B = B*A.T; [A|B]*C = C*[A|B]; A.T = A; A = B"),
    ("A*z = 0", "z = zero // A = A - A*z*z.T/(z.T*z)", "z.T*A*z = 0; A.det()*z = 0", "z = 0; A.det() = 0; A.T*z = 0"),
    ("[a**2 = 4|(a - 2)*(a + 2) = 0|abs(a) = 2]", "a = 2 // a = -2", "a**4 = 16; a**3 = 4*a; abs(a) = 2; a <= 2",
     "a = [2|-2]; a**3 = [8|-8]; abs(a) = [a|-a]; sqrt(a**2) = a; a [>|<] 0; a*z = 2*z"),
    ("a**2 = b**2", "a = b // a = -b", "a**4 = b**4; abs(a) = abs(b)", "a = [b|-b]; a*b = [1|-1]*b**2; a*b >= 0"),
    ("a*b = 0", "a = 0 // b = 0", "(a + b)**2 = a**2 + b**2; a**2*b = 0",
     "[a|b] = 0; a + b = [a|b]; a**2 [>=|<=] b**2"),
    ("a*b = a*c", "a = 0 // b = c", "a*b**2 = a*c**2", "b = c; a = 0; b**2 = b*c"),
    ("[a**3 = a|a*(a - 1)*(a + 1) = 0]", "a = 0 // a = 1 // a = -1", "a**4 = a**2; a**2 <= 1",
     "a**2 = [1|a|-a|0]; a [>=|<=] 0"),
    ("a**2 = 1; b**2 = 1", "a = b = 1 // a = b = -1 // a = 1; b = -1 // a = -1; b = 1", "(a*b)**2 = 1",
     "a = [b|-b]; (a [+|-] 1)*(b [+|-] 1) = 0; a + b [>|<] [2|-2]"),
    ("[d.at(i)**2 = d.at(i)|d.at(i)*(1 - d.at(i)) = 0]", "d = first(rank, n) // d = one - first(rank, n)",
     "d.T*d = one.T*d; d.at(1)**3 = d.at(1); Sum(lambda r: d.at(r)**2, 1, n) = Sum(lambda r: d.at(r), 1, n)",
     "d = [0|one]; d.at(1) = d.at([2|n]); d.T*d = [0|1|n]; d.at(1)*d.at(2)*d.at(3) = 0; d.T*d [>|<] [0|n]"),
    ("x(i)**2 = x(i)", "d = first(1 + rank % (n - 1), n); X = one*first(1, 2).T + d*second.T // "
     "d = first(1 + rank % (n - 1), n); X = one*first(2, 2).T - d*second.T",
     "Sum(lambda r: x(r)**2, 1, n) = Sum(lambda r: x(r), 1, n); x(1)**3 = x(1)",
     "x(1) = [0|1|x(2)]; x(1)*x(2) = 0; Sum(lambda r: x(r), 1, n) = [1|2|n - 1]"),
]  # fmt: skip


def equations(rng):
    row = rng.choice(EQUATIONS)
    return case(rng, *row, sizes=(4,), model=rng.choice(["k=1", "n=4, k=1"]) if "x(i)" in row[0] else "")


def free_indices(rng):
    """A covariance of sums of responses counts the pairs of equal indices. A near miss overlooks or confuses one."""
    pool = rng.choice([["i", "j", "l"], ["i", "j", "l", "1"], ["i", "j", "l", "n"], ["i", "1", "n"], [*"ijlh"]])
    left, right = ([(rng.choice([1, 1, -1, 2]), index) for index in rng.sample(pool, rng.randint(1, 3))] for _ in "lr")
    first, second = (" + ".join(f"{weight}*y.at({index})" for weight, index in side) for side in (left, right))
    terms = [f"{s * t}*I.at({i}, {j})" for s, i in left for t, j in right]
    place, i, j, l = rng.randrange(len(terms)), *rng.sample(pool, 3)
    near = [*terms[:place], rng.choice(["0", rng.choice(terms), f"I.at({i}, {j})"]), *terms[place + 1 :]]
    distinct = sum(s * t for s, i in left for t, j in right if i == j)
    moment, ij, il, jl = f"Cov({first}, {second})", f"I.at({i}, {j})", f"I.at({i}, {l})", f"I.at({j}, {l})"
    truths = f"{moment} = sigma**2*({' + '.join(terms)}); " * 2
    truths += f"{ij}*{jl} = {ij}*{il}; {ij}*z.at({i}) = {ij}*z.at({j})"
    misses = f"""{moment} = sigma**2*({" + ".join(near)}); {moment} = {distinct}*sigma**2; {ij}*{jl} = [0|{il}|{ij}];
        Cov(y.at({i}), y.at({j}) + y.at({l})) = 2*Cov(y.at({i}), y.at({j})); Var(y.at({i}) - y.at({j})) = 2*sigma**2;
        {ij}*(1 - {jl})*z.at({l}) = 0; (I - H).at({i}, {j}) = -H.at({i}, {j}); {ij} + {il} + {jl} <= 1"""
    pairs = [(a, b) for a in pool for b in pool if a < b and {a, b} != {"1", "n"}]
    assume = "; ".join(f"{b} != {a}" for a, b in rng.sample(pairs, rng.choice([0, 0, 1, 2])))
    return case(rng, assume, "", truths, misses, sizes=(4,) if "h" in pool else (3, 4))


def sizes(rng):
    N, M = rng.choice([5, 8, 12, 30, 100]), rng.choice([4, 9, 20, 50])
    assume = rng.choice(["", "", "", f"n > {M}", f"n <= {M}", f"n >= {N}"])
    truths = f"abs(n - {N})**2 = (n - {N})**2; sqrt((n - {N})**2) = abs({N} - n); abs(n - {N}) >= {N} - n"
    truths += "; abs(n - p) = n - p" + f"; abs(n - {N}) = n - {N}" * (assume == f"n >= {N}")
    misses = f"""abs(n - {N}) = [{N} - n|n - {N}]; sqrt((n - {N})**2) = [{N} - n|n - {N}]; n [<|>] {N};
        abs(n - {N}) + abs(n - {M}) = abs(2*n - {N + M}); abs((n - {N})*sigma) = ({N} - n)*sigma; (n - {N})**2 > 0;
        abs(n - {N}*p) = {N}*p - n; abs(n**2 - {N * N}) = {N * N} - n**2; abs(n - {N})*z = ({N} - n)*z"""
    near = (3, 4, N - 1, N, N + 1, M, M + 1, M + N, 4 * N)
    return case(rng, assume, "", truths, misses, sizes=near, model=rng.choice(["generic", "k=1", "no intercept"]))


def sums(rng):
    term = chosen(rng, "[z.at(r)|z.at(r)**2|indexed(r)**2|r*indexed(r)|y.at(r)*z.at(r)|1|r|Cov(y.at(r), y.at(i))]")
    lower, cut, upper = rng.choice("1123"), rng.choice(["2", "3", "i", "n - 1", "n - 2"]), rng.choice(["n", "n - 1"])
    triangle = "Sum(lambda r: Sum(lambda s: A.at(r, s), 1, r), 1, n)"
    backwards = re.sub(r"\br\b", "(n + 1 - s)", term)
    total = f"Sum(lambda r: {term}, {{}}, {{}})".format
    truths = f"{total(1, 'n')} = {total(1, 2)} + {total(3, 'n')}; {total(2, 1)} = 0"
    truths += f"; {total(1, 'n')} = Sum(lambda s: {backwards}, 1, n)"
    misses = f"""{total(lower, upper)} = {total(lower, cut)} + {total(cut + " + [0|1|1|2]", upper)};
        {total(lower, cut)} = {total(1, upper)}; {total(f"[3|3|n|{cut}]", f"[1|1|2|{cut}]")} [=|>|>=] 0;
        Sum(lambda r: I.at(r, i), {lower}, {cut}) = [0|1];
        Sum(lambda r: I.at(r, i)*z.at(r), {lower}, {upper}) = z.at(i);
        {triangle} = Sum(lambda s: Sum(lambda r: A.at(r, s), [1|s|s + 1], n), 1, n);
        Sum(lambda r: abs(r - 9), 1, n) = 9*n - n*(n + 1)/2"""
    return case(rng, "", "", truths, misses, sizes=(3, 4, 5, 11))


CONTRADICTIONS = """[a = 1; a = 2|a > 0; a < 0|a**2 = -1|a > b; b > c; c >= a|a*b = 1; a = 0|a = b; a != b
    |tau = -1|sigma = 0|a**2 + b**2 = 0; a > 0|a**2 = 4; a > 3|z.T*z = -1|z = 0; one.T*z = 1|z > 0; one.T*z = 0
    |A*B = I; A*z = 0; z != 0|A.T*A = -I|A*B - B*A = I|A.T = -A; A.trace() = 1|X*q = 0; q != 0|n < p|n > 9; n < 8
    |z.at(i) = 1; z.at(2) = 0|d.at(i)**2 = d.at(i); d.at(1) = 2|Var([a|y.at(1)|z.T*eps]) = -1|Var([u|eps]) = -I
    |E(a) = 1; E(a) = 2|HasMean(a, 0); E(a) = 1|E(eps) = one; E(eps.at(1)) = 0|E(eps.at(i)) = 1; E(one.T*eps) = 0
    |E(a) = 2; E(a**2) = 1|Var(a) = 1; Var(b) = 1; Cov(a, b) = 2|Var(a) = 1; a = 3|E(u) = one; u = eps; E(y) = X*beta
    |Var(y) = I; Var(y.at(1)) = 2|HasMean(u, one); HasMean(v, zero); u = v
    |A*A = 0; A.det() = 1|Var(y) = A; A.at(1, 2) = A.at(2, 1) + 1]"""


def contradictions(rng):
    assume = chosen(rng, CONTRADICTIONS)
    own = "; ".join(each for each in formulas(rng, assume) if " = " in each or " > " in each)
    others = "H*H = H; X.T*e = 0; E(beta_hat) = beta; t + t = 2*t; e.T*e >= 0; t = t + 1; C*one = 0; C.T*C*one = 0"
    return case(rng, f"{assume}; [||C*one = 0|t > 0]", None, "", f"{own}; {own}; {others}")


FAMILIES = {
    "whole moments": whole_moments,
    "entry moments": entrywise_moments,
    "partial": lambda rng: case(rng, *rng.choice(PARTIAL_MOMENTS)),
    "new variables": lambda rng: rng.choice([new_variables] * 3 + [random_beta])(rng),
    "tied": lambda rng: case(rng, *rng.choice(TIED)),
    "equations": equations,
    "indices": free_indices,
    "sizes": lambda rng: rng.choice([sizes, sums])(rng),
    "contradictory": contradictions,
}


def generate(seed):
    rng = Random(seed)
    family = rng.choice([*FAMILIES, "equations"])
    made = FAMILIES[family](rng)
    return replace(made, family=family, model=made.model or rng.choice([*MODELS, "generic", "generic"]))
