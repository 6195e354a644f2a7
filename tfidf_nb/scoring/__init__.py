"""Where a corpus meets a weighting: the scores, vectors and tables that the verbs share."""
