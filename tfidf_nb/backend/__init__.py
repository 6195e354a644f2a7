"""Language-independent array operations: threads, strings, sparse matrices and top-k search."""
