"""From text to counted terms. Nothing here knows of scores."""
