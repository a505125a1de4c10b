"""The settings that apply to a file: `[tool.headlint]` in its nearest pyproject.toml, then the caller's options."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from headlint.codes import NAMES, OFF_BY_DEFAULT

UNREADABLE = "HL901"
DEFAULT_CODES = frozenset(NAMES).difference(OFF_BY_DEFAULT)
FAILING_SEVERITIES = {"warning": ("warning", "error"), "error": ("error",), "never": ()}
_KEYS = ("select", "extend-select", "ignore", "exclude", "per-file-ignores", "fail-on")


class UsageError(Exception):
    """A bad option, setting or path. The message is written for the user."""


class Options(NamedTuple):
    """The command line's options. They are applied after the project's own settings."""

    select: Sequence[str] | None = None
    extend_select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    exclude: Sequence[str] = ()
    fail_on: str | None = None
    config: str | os.PathLike[str] | None = None  # read this file instead of the nearest pyproject.toml
    isolated: bool = False  # read no configuration file


class Patterns:
    """Lines as in a .gitignore file, relative to a folder."""

    def __init__(self, folder: Path, lines: Sequence[str]) -> None:
        from pathspec import GitIgnoreSpec

        self._prefix = os.path.join(folder, "")
        self._spec = GitIgnoreSpec.from_lines(lines)

    def verdict(self, path: Path, *, is_folder: bool = False) -> bool | None:
        """True if the path matches, False if a `!` line takes it back, None if no line mentions it."""
        text = str(path)
        if text + os.sep == self._prefix:
            return None
        relative = text.removeprefix(self._prefix) if text.startswith(self._prefix) else path.name
        return self._spec.check_file(relative + "/" * is_folder).include


class Settings(NamedTuple):
    codes: frozenset[str] = DEFAULT_CODES
    exclude: tuple[Patterns, ...] = ()
    per_file_ignores: tuple[tuple[Patterns, frozenset[str]], ...] = ()
    fail_on: str = "warning"

    def codes_for(self, path: Path) -> frozenset[str]:
        return self.codes.difference(*(codes for patterns, codes in self.per_file_ignores if patterns.verdict(path)))

    def excludes(self, file: Path) -> bool:
        return any(patterns.verdict(file) for patterns in self.exclude)

    def with_options(self, options: Options, folder: Path) -> Settings:
        if options.fail_on is not None and options.fail_on not in FAILING_SEVERITIES:
            raise unknown_name("fail-on level", options.fail_on, FAILING_SEVERITIES)
        return self._replace(
            codes=select_codes(self.codes, options),
            exclude=(*self.exclude, _patterns(folder, options.exclude)) if options.exclude else self.exclude,
            fail_on=options.fail_on or self.fail_on,
        )


class Configuration:
    """Finds the settings for each folder, reading each pyproject.toml once."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._by_folder: dict[Path, Settings] = {}
        self._fallback = self._finish(_read_named(Path(options.config)) if options.config else Settings())

    def for_folder(self, folder: Path) -> Settings:
        if self._options.isolated or self._options.config:
            return self._fallback
        if folder not in self._by_folder:
            if (own := _read_pyproject(folder / "pyproject.toml")) is not None:
                self._by_folder[folder] = self._finish(own)
            else:
                self._by_folder[folder] = self._fallback if folder == folder.parent else self.for_folder(folder.parent)
        return self._by_folder[folder]

    def for_file(self, path: Path) -> Settings:
        return self.for_folder(path.parent)

    def _finish(self, settings: Settings) -> Settings:
        return settings.with_options(self._options, Path.cwd())


def select_codes(codes: frozenset[str], options: Options) -> frozenset[str]:
    """The codes left after one layer of options. The narrower selector wins, and `ignore` wins a tie."""
    # Like a syntax error in other linters, an unreadable file is reported unless it is ignored outright.
    chosen = codes if options.select is None else codes & {UNREADABLE}
    changes = [(selector, True) for selector in (*(options.select or ()), *options.extend_select)]
    changes += [(selector, False) for selector in options.ignore]
    for selector, wanted in sorted(changes, key=lambda change: len(_prefix(change[0]))):
        if not wanted:
            chosen -= _matching(selector)
        elif _prefix(selector) in ("", *NAMES):
            chosen |= _matching(selector)
        else:
            chosen |= _matching(selector) & DEFAULT_CODES
    return chosen


def rule_code(code_or_name: str) -> str:
    """The code of the one rule that is meant."""
    for code, name in NAMES.items():
        if code_or_name.lower() in (code.lower(), name):
            return code
    raise unknown_name("rule", code_or_name, [*NAMES, *NAMES.values()], otherwise="`headlint rule` lists them")


def unknown_name(kind: str, given: str, known: Iterable[str], otherwise: str = "") -> UsageError:
    from difflib import SequenceMatcher

    def likeness(name: str) -> tuple[float, int]:
        matcher = SequenceMatcher(None, given.lower(), name.lower())
        return matcher.ratio(), matcher.find_longest_match().size

    nearest = max(known, key=likeness)
    advice = f"did you mean `{nearest}`?" if likeness(nearest)[0] >= 0.5 else otherwise
    return UsageError(f"unknown {kind} `{given}`; {advice or 'choose from ' + ', '.join(known)}")


def _prefix(selector: str) -> str:
    """A code, a rule's name, a prefix of codes or `ALL`, as a prefix of codes."""
    prefix = selector.upper()
    if prefix == "ALL":
        return ""
    return prefix if prefix and any(code.startswith(prefix) for code in NAMES) else rule_code(selector)


def _matching(*selectors: str) -> frozenset[str]:
    prefixes = tuple(map(_prefix, selectors))
    return frozenset(code for code in NAMES if code.startswith(prefixes))


def _patterns(folder: Path, lines: Sequence[str]) -> Patterns:
    try:
        # `./legacy` is what a shell completes to; a .gitignore file spells it `/legacy`.
        return Patterns(folder, [line[1:] if line.startswith("./") else line for line in lines])
    except ValueError as error:
        raise UsageError(f"bad path pattern: {error}") from None


def _read_pyproject(file: Path) -> Settings | None:
    """None if there is no such file, or it has no table for us."""
    if not os.path.isfile(file):
        return None
    content = _read(file)
    table = _own_table(_parse(file, content)) if b"headlint" in content else None
    return None if table is None else _settings(file, table)


def _read_named(file: Path) -> Settings:
    """In a file of its own, the settings may also stand at the top level."""
    file = Path(os.path.abspath(file))
    document = _parse(file, _read(file))
    table = _own_table(document)
    if table is None:
        table = {} if file.name == "pyproject.toml" else document
    return _settings(file, table)


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None


def _parse(file: Path, content: bytes) -> dict[str, Any]:
    import tomli

    try:
        return tomli.loads(content.decode("utf-8-sig"))
    except ValueError as error:
        raise UsageError(f"{file} is not valid TOML: {error}") from None


def _own_table(document: dict[str, Any]) -> object:
    tools = document.get("tool")
    return tools.get("headlint") if isinstance(tools, dict) else None


def _settings(file: Path, table: object) -> Settings:
    try:
        values = _table("tool.headlint", table)
        for key in values:
            if key not in _KEYS:
                raise unknown_name("setting", key, _KEYS)
        options = Options(
            select=_strings("select", values["select"]) if "select" in values else None,
            extend_select=_strings("extend-select", values.get("extend-select", [])),
            ignore=_strings("ignore", values.get("ignore", [])),
            exclude=_strings("exclude", values.get("exclude", [])),
            fail_on=str(values.get("fail-on", "warning")),
        )
        per_file_ignores = tuple(
            (_patterns(file.parent, [pattern]), _matching(*_strings(f'per-file-ignores."{pattern}"', selectors)))
            for pattern, selectors in _table("per-file-ignores", values.get("per-file-ignores", {})).items()
        )
        return Settings(per_file_ignores=per_file_ignores).with_options(options, file.parent)
    except UsageError as error:
        raise UsageError(f"{file}: {error}") from None


def _table(key: str, value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        raise UsageError(f"`{key}` must be a table")
    return value


def _strings(key: str, value: object) -> list[str]:
    if not (isinstance(value, list) and all(isinstance(item, str) for item in value)):
        raise UsageError(f"`{key}` must be a list of strings, in square brackets")
    return value
