"""URLs as they may appear in messages."""

import re


def without_credentials(url: str) -> str:
    """Also drops the query, where feeds often carry a key."""
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", url)
