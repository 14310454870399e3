"""`babelwire serve`: the search API and its web page."""
