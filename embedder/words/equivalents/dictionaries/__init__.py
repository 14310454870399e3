"""One reader for each public dictionary. Each has `PACKAGE`, which holds its data, and `links()`."""
