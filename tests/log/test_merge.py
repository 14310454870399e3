"""What replaces what in the article log."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.log.merge import deletion, merge
from wirecore.article import Article
from wirecore.times import FOREVER

START = datetime(2024, 4, 1, tzinfo=UTC)
NOTICE = {"part": "notice", "body": ""}
WHOLE_KINDS = [{}, {"status": "withheld"}]
LIVE_KINDS = [{}, {"part": "addition"}, NOTICE, NOTICE | {"status": "withheld"}, {"embargo_until": FOREVER}]


def hour(number):
    return START + timedelta(hours=number)


def message(body="Text.", **fields):
    return Article("a", body=body, **fields)


def merged(*messages, onto=None):
    for each in messages:
        onto = merge(onto, each, START) or onto
    return onto


def deleted(*messages):
    record = merged(*messages)
    return merged(deletion(record), onto=record)


@st.composite
def histories(draw, kinds, dated=True):
    """An agency's messages on one article, numbered or timed, in the order sent and in another."""
    marks = draw(st.sampled_from([("version",), ("updated",), ("version", "updated")]))
    sent = []
    for number, kind in enumerate(draw(st.lists(st.sampled_from(kinds), min_size=2, max_size=6)), 1):
        fields = {"body": f"Text {number}.", **{mark: number if mark == "version" else hour(number) for mark in marks}}
        if dated:
            fields |= {"published": hour(number), "embargo_until": draw(st.sampled_from([None, hour(50 - number)]))}
        sent.append(message(**fields | kind))
    return sent, draw(st.permutations(sent))


@settings(max_examples=200)
@given(histories(LIVE_KINDS) | histories([*WHOLE_KINDS, {"status": "deleted"}], dated=False))
def test_any_order_of_arrival_ends_in_the_same_article_and_a_replay_changes_nothing(history):
    sent, arrived = history
    record = merged(*arrived)
    assert record.article == merged(*sent).article
    assert [merge(record, each, START) for each in sent] == [None] * len(sent)


@given(histories(LIVE_KINDS), st.integers(0, 6))
def test_a_kill_is_final_whenever_it_arrives(history, position):
    _, arrived = history
    record = merged(*arrived[:position], message(status="canceled", version=1), *arrived[position:])
    assert record.article.status == "canceled"
    assert not any(each.has_text for each in record.messages)


@given(histories(LIVE_KINDS))
def test_replaying_what_was_deleted_does_not_bring_it_back(history):
    sent, arrived = history
    assert merged(*arrived, onto=deleted(*sent)).article.status == "deleted"


def test_with_nothing_to_go_by_changed_content_wins():
    record = merged(message("One."), message("Two."), message("Two."))
    assert (record.article.body, record.revision) == ("Two.", 2)


def test_revisions_are_counted_apart_from_versions():
    record = merged(message("One.", version=40), message("Late.", version=7), message("Two.", version=90))
    assert (record.revision, record.article.version) == (2, 90)


def test_only_newer_content_undoes_a_delete():
    record = deleted(message("One."), message("Two."))
    assert not merged(message("One."), message("Two."), onto=record).is_visible
    assert merged(message("Three."), onto=record).is_visible
    record = deleted(message(version=2))
    assert not merged(message("Other.", version=2), onto=record).is_visible
    assert merged(message(version=3), onto=record).is_visible


def test_a_feed_that_restamps_deleted_text_does_not_bring_it_back():
    assert not merged(message(published=hour(2)), onto=deleted(message(published=hour(1)))).is_visible


def test_a_withheld_article_keeps_its_text_for_its_release():
    record = merged(message(version=1), message("", version=2, status="withheld"))
    assert not record.is_visible
    released = merged(message(version=3, **NOTICE), onto=record)
    assert (released.is_visible, released.article.body) == (True, "Text.")


def test_a_notice_applies_to_the_text_of_its_own_version_in_either_order():
    text, hold = message(version=1), message("", version=1, status="withheld")
    assert merged(text, hold).article == merged(hold, text).article == replace(text, status="withheld")


def test_additions_are_appended_in_order():
    parts = [message("Three.", version=3, part="addition"), message("Two.", version=2, part="addition")]
    assert merged(*parts, message("One.", version=1)).article.body == "One.\n\nTwo.\n\nThree."


def test_a_dated_embargo_covers_later_versions_and_an_open_one_does_not():
    later = message("Two.", version=2)
    assert not merged(message(version=1, embargo_until=hour(10**6)), later).is_visible
    assert merged(message(version=1, embargo_until=FOREVER), later).is_visible


def test_a_correction_keeps_the_first_publication_time():
    record = merged(message(version=1, published=hour(1)), message("Two.", version=2, published=hour(5)))
    assert record.article.published == hour(1)
