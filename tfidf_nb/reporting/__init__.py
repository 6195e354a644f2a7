"""The report: what each of its sections says, and the page that holds them."""
