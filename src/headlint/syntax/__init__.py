"""Text to a compact syntax tree. The only package that imports libcst."""
