"""TF-IDF from and to Dask DataFrames, for text that outgrows one machine's memory."""

from tfidf_nb.dask.functions import document_frequency, tfidf, top_terms

__all__ = ["document_frequency", "tfidf", "top_terms"]
