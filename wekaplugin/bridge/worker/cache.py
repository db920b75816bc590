"""The worker's models. Java sends one again if it has been dropped, or if the worker is new."""

import threading
from collections import OrderedDict
from typing import Any


class Cache:
    """Keeps the entries last used, up to about `capacity` bytes, and always the very last."""

    def __init__(self, capacity: int) -> None:
        self._entries: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._free = capacity
        self._lock = threading.Lock()

    def get(self, key: str) -> Any:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: str, value: Any, size: int) -> None:
        with self._lock:
            self._free += self._entries.pop(key, (None, 0))[1] - size
            self._entries[key] = value, size
            while self._free < 0 and len(self._entries) > 1:
                self._free += self._entries.popitem(last=False)[1][1]
