"""A cache that stays within a size."""

from typing import Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class BoundedCache(Generic[Key, Value]):
    """Forgets what was used longest ago once the sizes add up to more than its capacity."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._entries: dict[Key, tuple[Value, int]] = {}

    def get(self, key: Key) -> Value | None:
        entry = self._entries.pop(key, None)
        if entry is None:
            return None
        self._entries[key] = entry
        return entry[0]

    def put(self, key: Key, value: Value, size: int) -> Value:
        self.discard(key)
        self._room -= size
        while self._room < 0 and self._entries:
            self.discard(next(iter(self._entries)))
        self._entries[key] = value, size
        return value

    def values(self) -> list[Value]:
        return [value for value, _ in self._entries.values()]

    def clear(self) -> None:
        self._room += sum(size for _, size in self._entries.values())
        self._entries.clear()

    def discard(self, key: Key) -> None:
        if key in self._entries:
            self._room += self._entries.pop(key)[1]
