"""Importing two libraries without modules that they bring along and we never use, which would double the time."""

import sys
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def import_msgspec() -> None:
    """It can use `typing_extensions`, but does not need it."""
    if sys.modules.setdefault("typing_extensions", None) is None:  # type: ignore[arg-type]
        import msgspec  # noqa: F401

        del sys.modules["typing_extensions"]


def import_platformdirs() -> None:
    """With the modules put off that it declares lazy for Python 3.15. Only for a process that ends soon."""
    put_off = [name for name in ("pathlib", "tempfile") if name not in sys.modules]
    sys.modules.update({name: _PutOff(name) for name in put_off})
    import platformdirs  # noqa: F401

    for name in put_off:
        del sys.modules[name]


class _PutOff(ModuleType):
    """Stands for a module, which is imported when one of its functions is called."""

    def __getattr__(self, name: str) -> "Callable[..., object]":
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *given, **named: getattr(__import__(self.__name__), name)(*given, **named)
