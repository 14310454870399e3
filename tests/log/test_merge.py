"""What replaces what in the article log."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.log.merge import deletion, merge
from indexer.log.replays import backup_of
from wirecore.article import Article
from wirecore.times import FOREVER

START = datetime(2024, 4, 1, tzinfo=UTC)
NOTICE = {"part": "notice", "body": ""}
EMBARGO = {"part": "embargo", "body": ""}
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


def restored(record):
    return merged(*(Article.from_dict(each.to_dict()) for each in backup_of(record)))


def as_released(record):
    """As ba29816 stored it: with the digests of its texts, and no fingerprints."""
    return replace(record, digests=tuple(each for each in record.digests if "-" not in each))


def assert_replays_change_nothing(record, replays):
    for each in replays:
        assert merged(each, onto=record).messages == record.messages


@st.composite
def resent_histories(draw):
    """As `histories`, where a version may come several times: in full, as a hold, as a release or as an embargo."""
    marks = draw(st.sampled_from([("version",), ("updated",), ("version", "updated")]))
    kinds = [*WHOLE_KINDS, NOTICE, NOTICE | {"status": "withheld"}, EMBARGO | {"embargo_until": hour(70)}]
    ends = st.sampled_from([None, None, hour(50), hour(60), FOREVER])
    sent = []
    for number in sorted(draw(st.lists(st.integers(1, 3), min_size=2, max_size=6))):
        fields = {"body": f"Text {number}.", **{mark: number if mark == "version" else hour(number) for mark in marks}}
        fields |= {"published": hour(number), "embargo_until": draw(ends)}
        sent.append(message(**fields | draw(st.sampled_from(kinds))))
    return sent, draw(st.permutations(sent))


@settings(max_examples=400)
@given(resent_histories())
def test_versions_that_are_sent_again_end_alike_in_any_order_and_after_a_restore(history):
    sent, arrived = history
    record = merged(*arrived)
    assert record.article == merged(*sent).article == restored(record).article
    assert_replays_change_nothing(record, sent)
    assert_replays_change_nothing(restored(record), sent)


@given(st.sampled_from([{}, {"version": 1}, {"updated": hour(1)}, {"published": hour(1)}]), st.data())
def test_the_strictest_copy_of_a_version_wins(stamp, data):
    terms = [{}, {"status": "withheld"}, {"embargo_until": hour(50)}, {"embargo_until": hour(60)}]
    article = merged(*(message(**stamp, **each) for each in data.draw(st.permutations(terms)))).article
    assert (article.body, article.status, article.embargo_until) == ("Text.", "withheld", hour(60))


@given(st.sampled_from([{"version": 1}, {"updated": hour(1)}]), st.permutations([0, 1, 2]))
def test_another_text_under_the_same_stamp_lifts_nothing(stamp, order):
    sent = [message("One."), message("Two.", status="withheld"), message("Three.", embargo_until=FOREVER)]
    article = merged(*(replace(sent[at], **stamp) for at in order)).article
    assert (article.status, article.embargo_until) == ("withheld", FOREVER)


BARE = [
    message("", status="withheld"),
    message(embargo_until=hour(10**6), **EMBARGO),
    message(embargo_until=FOREVER, status="embargoed", **EMBARGO),
]


@given(st.sampled_from([{}, {"version": 1}, {"updated": hour(1)}]), st.sampled_from(BARE), st.booleans())
def test_a_bare_notice_hides_its_article_whether_it_comes_before_or_after(stamp, notice, comes_first):
    text = message(published=hour(1), **stamp)
    record = merged(notice, text) if comes_first else merged(text, notice)
    assert record.article == replace(text, status=record.article.status, embargo_until=notice.embargo_until)
    for each in (record, restored(record), as_released(record)):
        assert not merged(text, replace(text, published=hour(2)), replace(text, source="wire"), onto=each).is_visible


@settings(max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(["One.", "Two.", "Three."]), st.integers(0, 3)), min_size=1), st.data())
def test_no_replay_undoes_an_undated_correction_hold_or_embargo(texts, data):
    variants = [{}, {"source": "wire"}, {"version": 1}, {"updated": hour(1)}]
    sent = [message(body, **variants[variant]) for body, variant in texts[:6]]
    sent += data.draw(st.lists(st.sampled_from(BARE), max_size=2))
    record = merged(*sent)
    assert restored(record).article == record.article
    assert_replays_change_nothing(record, sent)
    assert_replays_change_nothing(restored(record), sent)


@pytest.mark.parametrize("stamp", [{}, {"version": 1}, {"updated": hour(-1)}])
def test_the_digests_of_the_release_tell_a_replay_from_going_back(stamp):
    first = message("One.", **stamp)
    record = as_released(merged(first, message("Two.")))
    assert merge(record, first, START) is None
    assert merged(message("One.", updated=hour(1)), onto=record).article.body == "One."


def test_an_older_version_does_not_get_past_a_bare_hold():
    article = merged(message("Two.", version=2), BARE[0], message("One.", version=1)).article
    assert (article.body, article.status) == ("Two.", "withheld")


def test_an_embargo_does_not_lift_a_hold():
    assert (
        merged(message(version=1), BARE[0], message(version=2, embargo_until=hour(1), **EMBARGO)).article.status
        == "withheld"
    )


def test_a_long_run_of_corrections_is_remembered_whole():
    sent = [message(f"Text {number}.") for number in range(300)]
    assert_replays_change_nothing(restored(merged(*sent)), sent)


@given(st.permutations([0, 1, 2, 3]))
def test_a_delete_in_between_loses_neither_the_embargo_nor_the_first_date(order):
    sent = [
        message("One.", version=1, published=hour(1), embargo_until=hour(50)),
        message("Two.", version=2, published=hour(2)),
        message("", version=2, status="deleted"),
        message("Three.", version=3, published=hour(3)),
    ]
    article = merged(*(sent[at] for at in order)).article
    assert (article.body, article.published, article.embargo_until) == ("Three.", hour(1), hour(50))


def test_a_feed_that_only_dates_its_versions_lifts_a_hold_by_a_later_date():
    held = message(order="time", published=hour(1), status="withheld")
    assert not merged(held, message(order="time", published=hour(1))).is_visible
    assert merged(held, message(order="time", published=hour(2)), held).is_visible
