"""Importing two libraries without modules that they bring along and we never use, which would double the time."""

import sys
from types import ModuleType


def import_msgspec() -> None:
    """It can use `typing_extensions`, but does not need it."""
    if sys.modules.setdefault("typing_extensions", None) is None:  # type: ignore[arg-type]
        _import("msgspec", put_off=("msgspec.inspect", "msgspec._json_schema", "msgspec.toml", "msgspec.yaml"))
        del sys.modules["typing_extensions"]


def import_platformdirs() -> None:
    """It declares these lazy for Python 3.15. Only for a process that ends soon, since `Path` stays a function."""
    _import("platformdirs", put_off=("pathlib", "tempfile"))


def _import(library: str, put_off: tuple[str, ...]) -> None:
    stand_ins = {name: _PutOff(name) for name in put_off if name not in sys.modules}
    sys.modules.update(stand_ins)
    try:
        __import__(library)
    finally:
        for name in stand_ins:
            del sys.modules[name]


class _PutOff(ModuleType):
    """Stands for a module, which is imported when something of it is used."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:  # the library only takes the name, to call it later
            return lambda *given, **named: getattr(self, name)(*given, **named)
        return getattr(__import__(self.__name__, fromlist=[name]), name)
