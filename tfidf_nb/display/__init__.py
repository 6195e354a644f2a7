"""Results as a reader sees them, and what the report, the plots and the explorer share."""
