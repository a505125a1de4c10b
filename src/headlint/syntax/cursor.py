"""Exact offsets for libcst's nodes, found by walking the text in step with the tree.

libcst's own positions cost twice as much as parsing, and drift where it loses a space.
"""

from headlint.source.text import Source


class Cursor:
    """Every name, keyword, literal and bracket must be passed, in source order. Other punctuation need not be."""

    def __init__(self, source: Source, text: str, offset: int) -> None:
        self.source = source
        self.text = text
        self.offset = offset  # the end of the last token passed

    def seek(self, token: str) -> int:
        """Moves past the next `token` outside comments, and gives its start."""
        text, offset = self.text, self.offset
        start = text.index(token, offset)
        while start > offset and (comment := text.find("#", offset, start)) >= 0:
            offset = text.index("\n", comment)
            if start < offset:
                start = text.index(token, offset)
        self.offset = start + len(token)
        return start

    def seek_all(self, *tokens: str) -> int:
        """Moves past each token in turn, and gives the start of the first."""
        start = self.seek(tokens[0])
        for token in tokens[1:]:
            self.seek(token)
        return start

    def span(self, start: int) -> tuple[Source, int, int]:
        """The first fields of a node that reaches from `start` to the last token passed."""
        return self.source, start, self.offset
