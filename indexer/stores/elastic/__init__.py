"""The Elasticsearch store. It needs no paid feature, script or analysis plug-in."""
