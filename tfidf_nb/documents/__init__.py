"""Convert any input to labels, Arrow text and metadata."""
