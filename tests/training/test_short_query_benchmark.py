from benchmarks.short_queries import reuters_pool

SGML = b"""<!DOCTYPE lewis SYSTEM "lewis.dtd">
<REUTERS TOPICS="YES" OLDID="9" NEWID="1">
<DATE>26-FEB-1987 15:01:01.79</DATE>
<TOPICS><D>pepper</D></TOPICS>
<PLACES><D>atlantis</D><D>lemuria</D></PLACES>
<TEXT><TITLE>HARVEST IS LATE</TITLE>
<DATELINE>ATLANTIS, Feb 26 - </DATELINE><BODY>Rain delayed the crop.</BODY></TEXT>
</REUTERS>
<REUTERS TOPICS="YES" OLDID="8" NEWID="2">
<TOPICS><D>pepper</D></TOPICS>
<TEXT></TEXT>
</REUTERS>
"""


def test_labels_judge_the_readable_articles_and_never_reach_the_index():
    pool = reuters_pool(SGML)
    (article,) = pool.articles
    assert pool.labelled == {label: {article["id"]} for label in ("topics:pepper", "places:atlantis", "places:lemuria")}
    assert article.keys() == {"id", "title", "body", "lang", "published"}
    assert not any(name in str(article).lower() for name in ("pepper", "atlantis", "lemuria"))
