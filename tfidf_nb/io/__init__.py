"""Files on disk to text."""
