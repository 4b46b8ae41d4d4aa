"""Search beside a matcher that tries every assignment, and shares no code with it."""

import operator
import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emenda_treebank.errors import InputError
from emenda_treebank.reader import read_conllu_text
from emenda_treebank.search import matching
from emenda_treebank.search.budget import Budget
from emenda_treebank.search.matching import find_matches, matched_words, stretches_of
from emenda_treebank.search.requests import read_request
from emenda_treebank.sentence import Row, Sentence
from samples import ANSWERS, AWKWARD, sentence

VALUES = {
    "form": ["a", "ab", "B"],
    "lemma": ["a", "B"],
    "upos": ["NOUN", "VERB"],
    "Case": ["Nom", "Acc"],
    "Number__psor": ["Sing"],
    "Gloss": ["a", "Nom"],
}
LABELS = {
    "": lambda label: True,
    "obj": lambda label: label == "obj",
    "nmod|root": lambda label: label in ("nmod", "root"),
    "^nmod|obj": lambda label: label not in ("nmod", "obj"),
    "1=nmod": lambda label: label in ("nmod", "nmod:poss"),
    "1<>obj, !2": lambda label: label in ("nmod", "root"),
    "2=*": lambda label: label == "nmod:poss",
    r're"\(o\|n\).*[sj]"': lambda label: label in ("obj", "nmod:poss"),
}
ORDER = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def random_tree(rng):
    """A dictionary for each word, after one for the anchor, which holds the metadata."""
    size = rng.randint(1, 6)
    tree = [{"genre": rng.choice(["will", "deed"])}]
    for _ in range(size):
        tree.append(
            {k: rng.choice(v) for k, v in VALUES.items() if k == "form" or rng.random() < 0.8}
        )
    order = rng.sample(range(1, size + 1), size)
    for place, word in enumerate(order):
        if rng.random() < 0.9:
            tree[word]["head"] = rng.choice(order[:place]) if place else 0
            tree[word]["label"] = rng.choice(["obj", "nmod", "nmod:poss"]) if place else "root"
    return tree


def as_sentence(tree):
    rows = [Row("1-2", "ab")] * (len(tree) == 4)
    for number, word in enumerate(tree[1:], 1):
        names = {"Case": "Case", "Number__psor": "Number[psor]"}
        feats = "|".join(f"{name}={word[key]}" for key, name in names.items() if key in word)
        cells = [word.get(key, "_") for key in ("form", "lemma", "upos", "xpos")]
        edge = [str(word.get("head", "_")), word.get("label", "_"), "_"]
        misc = f"Gloss={word['Gloss']}" if "Gloss" in word else "_"
        rows.append(Row(str(number), *cells, feats or "_", *edge, misc))
    rows += [Row(f"{len(tree) - 1}.1", "a")] * (len(tree) == 3)
    return Sentence([f"# genre = {tree[0]['genre']}"], rows)


def random_condition(rng):
    name = rng.choice(list(VALUES))
    some = [rng.choice(VALUES[name]) for _ in range(rng.randint(1, 2))]
    return rng.choice(
        [
            (f"{name}={'|'.join(some)}", lambda w: w.get(name) in some),
            (f'{name}<>"{some[0]}"', lambda w: name in w and w[name] != some[0]),
            (name, lambda w: name in w),
            (f"!{name}", lambda w: name not in w),
            (f"{name}=/.?[bm]/i", lambda w: w.get(name) in ("ab", "B")),
        ]
    )


def ancestors(tree, word):
    while (word := tree[word].get("head")) is not None:
        yield word


def random_clause(rng, names):
    """Its text, its nodes, any that heads an edge, and its test of a tree and an assignment."""
    x, y = rng.sample(names, 2)
    (one, meets), (other, also) = random_condition(rng), random_condition(rng)
    label, fits = rng.choice(list(LABELS.items()))
    arrow, (sign, holds) = f"-[{label}]->" if label else "->", rng.choice(list(ORDER.items()))
    f, g, n = rng.choice(list(VALUES)), rng.choice(list(VALUES)), rng.randint(-2, 2)

    def edge(t, head, word):
        return t[word].get("head") == head and fits(t[word]["label"])

    def compare(t, a, equal):
        return f in t[a[x]] and g in t[a[y]] and (t[a[x]][f] == t[a[y]][g]) == equal

    alone = [
        (f"{x} [{one}]", lambda t, a: meets(t[a[x]])),
        (f"{x} [{one}, {other}]", lambda t, a: meets(t[a[x]]) and also(t[a[x]])),
        (f"{x} [{one}]|[{other}]", lambda t, a: meets(t[a[x]]) or also(t[a[x]])),
        (f"* {arrow} {x}", lambda t, a: any(edge(t, h, a[x]) for h in range(len(t)))),
        (f"{x} {arrow} *", lambda t, a: any(edge(t, a[x], d) for d in range(len(t)))),
        (f"{x} []; meta.genre = will", lambda t, a: t[0]["genre"] == "will"),
    ]
    paired = [
        (f"{x} < {y}", lambda t, a: a[x] + 1 == a[y]),
        (f"{x} << {y}", lambda t, a: a[x] < a[y]),
        (f"{x} >> {y}", lambda t, a: a[x] > a[y]),
        (f"{x} ->> {y}", lambda t, a: a[x] in ancestors(t, a[y])),
        (f"delta({x}, {y}) {sign} {n}", lambda t, a: holds(a[y] - a[x], n)),
        (f"length({x}, {y}) {sign} {n}", lambda t, a: holds(abs(a[y] - a[x]), n)),
        (f"{x}.{f} = {y}.{g}; {x} []; {y} []", lambda t, a: compare(t, a, True)),
        (f"{x}.{f} <> {y}.{g}; {x} []; {y} []", lambda t, a: compare(t, a, False)),
    ]
    if (kind := rng.randrange(3)) == 0:
        return f"{x} {arrow} {y}", [x, y], x, lambda t, a: edge(t, a[x], a[y])
    text, test = rng.choice(alone if kind == 1 else paired)
    return text, [x, y][:kind], None, test


def assignments(tree, clauses, given):
    new = [n for n in dict.fromkeys(n for each in clauses for n in each[1]) if n not in given]
    heads = {each[2] for each in clauses}
    for words in product(*(range(name not in heads, len(tree)) for name in new)):
        whole = given | dict(zip(new, words, strict=True))
        distinct = [word for name, word in whole.items() if not name.endswith("$")]
        if len(set(distinct)) == len(distinct) and all(each[3](tree, whole) for each in clauses):
            yield whole


def is_projective(tree):
    arcs = [sorted((n, word["head"])) for n, word in enumerate(tree) if "head" in word]
    return not any(a < c < b < d for (a, b), (c, d) in product(arcs, arcs))


def found_by(request, sentences):
    read, found = read_request(request), []
    for stretch in stretches_of(sentences):
        matches = find_matches(read, stretch, Budget())
        ids = stretch.words.ids[matches.rows].tolist()
        found += zip(matches.sentences.tolist(), map(tuple, ids), strict=True)
    return found


@settings(max_examples=500, derandomize=True, deadline=None, database=None)
@given(st.randoms(use_true_random=True))
def test_search_agrees_with_trying_every_assignment(rng):
    def clauses(names, most):
        return [random_clause(rng, names) for _ in range(rng.randint(1, most))]

    trees, pattern = [random_tree(rng) for _ in range(8)], clauses(["X", "Y", "Z$"], 3)
    kinds = rng.choices(["with", "without"], k=rng.randint(0, 2))
    filters = [(kind, clauses(["X", "Y", "W"], 2)) for kind in kinds]
    shape = rng.choice(["", "", "", "is_projective", "is_not_projective"])
    items = [*filters, ("pattern", pattern)]
    request = "\n".join(f"{kind} {{ {'; '.join(c[0] for c in some)} }}" for kind, some in items)
    expected = [
        (number, tuple(match.values()))
        for number, tree in enumerate(trees)
        if not shape or is_projective(tree) == (shape == "is_projective")
        for match in assignments(tree, pattern, {})
        if all(any(assignments(tree, some, match)) == (kind == "with") for kind, some in filters)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matching, "_AT_ONCE", rng.choice([5, 1000]))
        sentences = [as_sentence(tree) for tree in trees]
        assert found_by(f"{request} global {{ {shape} }}", sentences) == expected, request


def test_matched_words_are_those_of_the_first_named_node_through_many_tables():
    sentences = ANSWERS * (2100 // len(ANSWERS) + 1)
    expected = {
        (number, place)
        for number, each in enumerate(sentences)
        for place, word in enumerate(each.words)
        if word.deprel == "obj"
    }
    assert matched_words("pattern { O []; V -[obj]-> O }", sentences) == expected != set()
    assert matched_words("pattern { Anchor -[root]-> R }", ANSWERS) == set()
    assert matched_words("pattern { X [] }", []) == set()


@pytest.mark.parametrize(
    ("clauses", "words"),
    [
        ('X [form="caf\u00e9"]', [8]),
        ('X [lemma="10 000"]', [7]),
        ('X [form="_", !lemma]', [3]),
        ('X [Formula="a=b"]', [1]),
        ('X [form="n\'t"]; Y [form=do]; Y < X % and a comment\n', [6]),
        ("X [Empty]", []),
        ('X [form=re"x|do"]', []),
        ("X [form=/x|do/]", [1, 5]),
        ("X []; e: H -> X; f: H -> Y; e.label = f.label; X < Y", [2, 3]),
    ],
)
def test_awkward_words_are_found(clauses, words):
    found = matched_words(f"pattern {{ {clauses} }}", read_conllu_text(AWKWARD))
    assert sorted(word + 1 for _, word in found) == words


def test_crossing_edges_are_found_and_a_cycle_ends():
    tangled = sentence("1 a _ _ _ _ 3 x\n2 b _ _ _ _ 4 y\n3 c _ _ _ _ 1 z\n4 d _ _ _ _ 0 root")
    crossed = "pattern { e: A -[x]-> B; f: C -> D; e >< f }"
    assert found_by(crossed, [tangled]) == [(0, (3, 1, 4, 2))]
    assert found_by("pattern { X ->> Y }", [tangled]) == [(0, (1, 3)), (0, (3, 1)), (0, (4, 2))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("silk", "Line 1, column 1: an item such as"),
        ("pattern { X [upos=NOUN }", "Line 1, column 24: `,` or `]` should come here"),
        (
            "pattern {\n  X [];\n  x.lemma = a }",
            "Line 3, column 3: the pattern has no node or edge",
        ),
        ('pattern { X [form="a] }', "column 19: this quotation mark is never closed"),
        ("pattern { X [form=“a”] }", "straight double quotation marks"),
        ("pattern { X [xpos=n-s---fn-] }", "column 19: put a value with punctuation between"),
        ("pattern { X [form=silk.*] }", "a regular expression between slashes"),
        ("pattern { X [] without { X [] }", "column 16: a clause or `}`"),
        ("pattern { X [Number[psor]=Sing] }", "`Number__psor`"),
        ("pattern { X [form=/(a/] }", "column 19: the regular expression is faulty"),
        ("pattern { X -[E:obj]-> Y }", "an enhanced dependency is outside the part"),
        ("pattern { e: X -> Y; Z << e }", "using the edge `e` as a node is outside"),
        ("global { is_tree }", "`is_tree` is outside"),
        ("global { year > soon }", "compares with a number"),
        ("pattern { X [] } commands { }", "belong in a rewrite"),
        ("pattern { X [form=/((a{99}){99}){99}/] }", "repeats over 2,000 times"),
        ("pattern { X [form=/(?R)/] }", "recursion"),
        ("pattern {" + "".join(f"N{n} [];" for n in range(13)) + "}", "up to 12 nodes"),
        ("pattern { X [] }" + " " * 5000, "over 5,000 characters"),
    ],
)
def test_a_faulty_request_is_refused_with_its_place_and_cause(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_request(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pattern { A []; B []; C []; D []; E [] }", "too many combinations"),
        ("pattern { A []; B [] }", "hundreds of hits in each sentence"),
        ("pattern { A [] } without { B << C; C << D; D << B }", "too many combinations"),
        ("pattern { X [form=/(a|aa)+\\1[bc]/] }", "takes too long"),
    ],
)
def test_a_request_that_costs_too_much_is_refused(text, message):
    long = Sentence([], [Row(str(number), "a" * 60) for number in range(1, 1201)])
    with pytest.raises(InputError, match=message):
        matched_words(text, [long])


PIECES = [
    *[
        "pattern {",
        "without {",
        "with {",
        "global {",
        "}",
        "X",
        "Y$",
        "e",
        "e:",
        "X -> Y;",
        "X [",
        "]",
    ],
    *[
        "-[",
        "]->",
        "->>",
        "<",
        "<<",
        "><",
        "<>",
        "=",
        ">=",
        "*",
        "!",
        "|",
        "^",
        ",",
        ";",
        ".",
        "meta.",
    ],
    *[
        "X.lemma",
        "e.label",
        "date",
        "1",
        "-2",
        '"',
        're"',
        '"a"',
        "/",
        "/a/",
        "(",
        ")",
        "{2}",
        "\\",
    ],
    *["delta(X,Y)", "%", "\n", " "],
]
SOUND = (
    'pattern { X [form=/(a|b)+/i, !Case]; e: X -[1=obj]-> Y; e.2 = re"[a]" } global { date > 13 }'
)


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8),
    st.integers(0, len(SOUND)),
    st.integers(0, 6),
)
def test_any_text_is_searched_or_refused_with_a_place(pieces, at, dropped):
    try:
        found = matched_words(SOUND[:at] + "".join(pieces) + SOUND[at + dropped :], ANSWERS[:2])
    except InputError as error:
        assert re.match(r"Line \d+, column \d+: ", str(error))
    else:
        assert all(0 <= word < len(ANSWERS[number].words) for number, word in found)
