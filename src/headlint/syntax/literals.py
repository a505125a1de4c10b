"""The values of number and string literals."""

import ast
import warnings


def number_value(literal: str) -> object:
    """None for a number too long for Python to convert."""
    try:
        return int(literal) if literal.isdigit() else _evaluate(literal)
    except (SyntaxError, ValueError):
        return None


def string_value(prefix: str, quote: str, inside: str) -> str | bytes:
    if "\\" in inside or "\r" in inside:
        try:
            # The padding keeps a final quote or backslash of an f-string's part from joining the closing quote.
            value = _evaluate(f"{prefix}{quote}{inside}.{quote}")
        except (SyntaxError, ValueError):  # A path such as "C:\Users" is plain enough as it stands.
            value = None
        if isinstance(value, str | bytes):
            return value[:-1]
    return inside.encode() if "b" in prefix else inside


def _evaluate(literal: str) -> object:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.literal_eval(literal)
