"""`babelwire reranker`: the stateless rerank service."""
