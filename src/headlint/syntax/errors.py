"""The one exception of this package, which `parse` turns into a problem."""


class SourceError(Exception):
    """A file or a cell is not Python that can be read."""

    def __init__(self, cause: str, offset: int, *, from_parser: bool = False) -> None:
        super().__init__(cause)
        self.cause = cause
        self.offset = offset
        self.from_parser = from_parser  # The cause is in the parser's words, so a plainer one is worth looking for.
