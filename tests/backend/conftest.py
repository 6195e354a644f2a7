from tests.analysis.brute_force import each_search_strategy  # noqa: F401
