import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from babelwire.search.match_syntax import And, Not, Or, Term, parse_match
from wirecore.errors import InvalidInputError


def printed(node):
    if isinstance(node, Term):
        text = node.text + "*" * node.is_prefix
        return "title:" * node.in_title + (f'"{text}"' if node.is_phrase else text)
    if isinstance(node, Not):
        return f"-{printed(node.part)}"
    return "(" + (" AND " if isinstance(node, And) else " OR ").join(map(printed, node.parts)) + ")"


def test_not_binds_tightest_then_and_then_or():
    a, b, c = map(Term, "abc")
    assert parse_match("a OR NOT b c") == Or((a, And((Not(b), c))))
    assert parse_match('title:"port auth*"') == Term("port auth", is_phrase=True, is_prefix=True, in_title=True)


MEANINGS = {
    "(a AND b)": ["a b", "a AND b", "a && b", "a&&b", "a & b", "+a +b", "a + b", "((a) (b))", "(a)&(b)", "a – b"],
    "(a AND b AND c)": ["a (b c)", "a\u3000b\u00a0c", "a\n\tb - c", "\ufeffa\u200b \u200eb c\u2060"],
    "(a OR b)": ["a || b", "a | b", "a|b", "ａ　ＯＲ　ｂ", "(a)OR(b)", "a AND/OR b", "[a OR b]", "（a ｜ b）"],
    "(a OR b OR c)": ["a OR (b OR c)"],
    "(a AND -b)": ["a NOT b", "a AND NOT b", "a -b", "a –b", "a —b", "a −b", "a －b", "a ーb", "a --b", "a !b"],
    "-(a OR b)": ["-(a OR b)", "NOT(a OR b)"],
    "a": ["NOT NOT a", "-(-a)"],
    "-title:x": ["-title:x", "title:-x", "NOT TITLE: x", "－Ｔｉｔｌｅ：ｘ"],
    '((title:a OR -title:"b c") AND d)': ['title:(a OR -"b c") d'],
    "(a AND and AND not AND or)": ["a and not or"],
    '"a b"': [
        "“a b”",
        "”a b”",
        '“a b"',
        "„a b“",
        "« a b »",
        "»a b«",
        "「a  b」",
        "『a b』",
        "‘a b’",
        "'a b'",
        "＂a b＂",
    ],
    '"a OR (b) -c title:d"': ['"a OR (b) -c title:d"'],
    '("a" OR "b")': ['"a"OR"b"', "「a」OR「b」", "'a' OR 'b'", "'a'OR'b'"],
    "\"O'Brien's pub\"": ["'O'Brien's pub'"],
    '"port auth*"': ['"port auth"*', "「port auth＊」"],
    "(地震 OR (津波 AND -警報))": ["地震OR津波NOT警報", "地震ＯＲ津波　ー警報"],
    "(東* OR 大阪)": ["東*OR大阪"],
    "ガス": ["ｶﾞｽ"],
    "ferry": ["fer\u00adry", "fer\u200bry"],
    "('80s OR ‘90s)": ["'80s OR ‘90s"],
}


@pytest.mark.parametrize(("text", "meaning"), [(text, key) for key, texts in MEANINGS.items() for text in texts])
def test_what_people_type(text, meaning):
    assert printed(parse_match(text)) == meaning


@pytest.mark.parametrize(
    "word",
    """Toyota's O'Brien O’Brien workers' COVID-19 Tokyo–Osaka AT&T <7203.T> 12:30 C++ Yahoo! ORACLE ANDROID端末
    NOT-FOR-PROFIT スーパー ㈱トヨタ 1~3月 https://example.org/a?b=c&d Toyota: 速報:地震 צה"ל near""".split(),
)
def test_a_word_stays_one(word):
    assert parse_match(word) == Term(word)


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("▶", "no word"),
        ("a ▶(b OR c", "never closed"),
        ("a ▶(b]", "never closed"),
        ("a b▶) c", "never opened"),
        ("a ▶()", "empty"),
        ('a ▶"b c', "never closed"),
        ("a ▶'b c", "never closed"),
        ("地震▶」", "never opened"),
        ('a ▶""', "no letter"),
        ("a ▶%%", "no letter"),
        ("a ▶OR", "after it"),
        ("a ▶AND OR b", "after it"),
        ("a ▶-", "after it"),
        ("a ▶title:", "after it"),
        ("(▶OR a)", "before it"),
        ("a ▶body:x", "not a field"),
        ("ｶﾞｽ ㈱　-▶ｌａｎｇ：ja", "not a field"),
        ("▶lang: ja", "not a field"),
        ("▶*port", "only end"),
        ('"po▶* auth"', "only end"),
        ("a▶*", "two letters"),
        ('"port a▶*"', "two letters"),
        ("a ▶NEAR/3 b", "not supported"),
        ("a ▶w/5 b", "not supported"),
        ('"a b"▶~3', "not supported"),
        ("ferry▶^2", "not supported"),
    ],
)
def test_a_fault_is_named_and_pointed_at(marked, cause):
    with pytest.raises(InvalidInputError, match=cause) as raised:
        parse_match(marked.replace("▶", ""))
    assert str(raised.value).endswith(f"at character {marked.index('▶') + 1}: {marked.replace('　', ' ')}")


def test_the_place_counts_invisible_characters():
    with pytest.raises(InvalidInputError, match="at character 5: a ▶OR"):
        parse_match("\ufeffa\u200b OR")


def test_limits():
    assert len(parse_match(" OR ".join(["word"] * 300)).parts) == 300
    assert parse_match("(" * 20 + "a" + ")" * 20) == parse_match("NOT " * 2000 + "a") == Term("a")
    for text, cause in [("a " * 301, "300"), ("(" * 21 + "a" + ")" * 21, "20 deep"), ("a" * 10_001, "10,000")]:
        with pytest.raises(InvalidInputError, match=cause):
            parse_match(text)


FRAGMENTS = [*"()[]\"'“”‘’「」«»*-–ー+&|!:~ \n\u200b\ud800", "AND", "OR", "NOT", "title:", "ab", "東", "ｶﾞ", " ", "7"]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=2), max_size=12).map("".join))
def test_any_text_parses_or_is_refused_in_one_line(text):
    try:
        assert isinstance(parse_match(text), Term | And | Or | Not)
    except InvalidInputError as error:
        [line] = str(error).encode().decode().splitlines()
        assert 1 <= int(re.search(r"at character (\d+)", line)[1]) <= len(text) + 1


def _trees(parts):
    def joined(kind):
        others = parts.filter(lambda part: not isinstance(part, kind))
        return st.lists(others, min_size=2, max_size=3).map(tuple).map(kind)

    return joined(And) | joined(Or) | parts.filter(lambda part: not isinstance(part, Not)).map(Not)


WORDS = st.sampled_from(["ferry", "or", "AT&T", "COVID-19", "O'Brien", "東京", "スーパー", "12:30", "Москва"])
PHRASES = st.lists(WORDS | st.sampled_from(["OR", "-rail", "(ab)"]), min_size=1, max_size=3).map(" ".join)
TERMS = st.builds(Term, WORDS, st.just(False), st.booleans(), st.booleans()) | st.builds(
    Term, PHRASES, st.just(True), st.booleans(), st.booleans()
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.recursive(TERMS, _trees, max_leaves=10))
def test_a_printed_tree_parses_to_itself(tree):
    assert parse_match(printed(tree)) == tree
