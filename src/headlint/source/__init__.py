"""Paths, bytes and notebooks to text, and edits back to bytes."""
