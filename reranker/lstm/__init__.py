"""The rerankers that are trained from word vectors: `bilstm` and `siamese`."""
