"""Search quality with the real default encoder, on invented stories."""

import pytest

from babelwire import NewsIndex, Settings
from tests.support.stories import ids

OTHER_BANK_NEWS = [
    ("Bank opens new branch downtown", "銀行が都心に新支店を開設"),
    ("Bank robbed by two masked men", "覆面の二人組が銀行を襲撃"),
    ("Regional banks agree to merge", "地方銀行が合併で合意"),
    ("Bank cuts 500 jobs", "銀行が500人を削減"),
    ("Bank's cash machines fail for hours", "銀行のATMが数時間停止"),
    ("Bank names new chief executive", "銀行が新頭取を指名"),
    ("Bank fined for money laundering", "資金洗浄で銀行に罰金"),
    ("Bank profit falls on bad loans", "不良債権で銀行が減益"),
    ("Central bank issues new banknotes", "中央銀行が新紙幣を発行"),
    ("Bank launches mobile app", "銀行がスマホアプリを開始"),
    ("Bank customers' data leaked", "銀行の顧客情報が流出"),
    ("Central bank governor resigns", "中央銀行総裁が辞任"),
    ("Bank sells its insurance unit", "銀行が保険部門を売却"),
    ("Banks pass stress tests", "銀行がストレステストに合格"),
    ("Bank staff go on strike", "銀行員がストに突入"),
    ("Bank buys back shares", "銀行が自社株買い"),
    ("Central bank tests digital currency", "中央銀行がデジタル通貨を実験"),
    ("Bank moves its head office", "銀行が本店を移転"),
    ("Bank sponsors football club", "銀行がサッカークラブに協賛"),
    ("Online bank files for listing", "ネット銀行が上場を申請"),
]
RATE_RISE = {"en": "central bank raises interest rates", "ja": "中央銀行が政策金利を引き上げた"}


@pytest.mark.parametrize(("asked", "written"), [("en", "ja"), ("ja", "en")])
def test_the_other_languages_story_beats_same_language_neighbours(tmp_path, asked, written):
    noise = [{"title": pair[asked == "ja"], "lang": asked} for pair in OTHER_BANK_NEWS]
    with NewsIndex(Settings(home=tmp_path)) as news:
        news.ingest([*noise, {"id": "rise", "title": RATE_RISE[written]}])
        assert "rise" in ids(news.search(RATE_RISE[asked], top=3))
