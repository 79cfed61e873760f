"""In which directory a session goes on, and the offer to remember where a folder has moved."""

import os

from sessctl.base.console import ask, can_ask, confirm
from sessctl.base.errors import SessctlError, warn
from sessctl.base.path_names import is_windows_path, with_slashes, with_tilde
from sessctl.base.repositories import checkout_root, working_directory
from sessctl.index.session import Session
from sessctl.launch.quoting import quote


def directory_for(session: Session, chosen: str | None, *, will_run: bool) -> str | None:
    """The chosen directory, the session's, or a substitute. None means the current one."""
    cwd = session.cwd
    is_gone = bool(cwd and (os.path.isabs(cwd) or is_windows_path(cwd)) and not os.path.isdir(cwd))
    if chosen is None:
        if cwd is None:
            warn(f"the directory of {session.short} is not known, so it resumes here; choose another with --cwd DIR")
            return None
        if os.path.isabs(cwd) and not is_gone:
            return cwd
        answer = None
        if is_gone and can_ask():
            substitute = _substitute(cwd)
            answer = ask(f"{with_tilde(cwd)} is gone. Resume in {with_tilde(substitute)}? [Y/n, or where it is now]")
            if answer is not None and answer.lower() in ("", "y", "yes"):
                return substitute
        if answer is None or answer.lower() in ("n", "no"):
            raise SessctlError(
                f"the session's directory {cwd} is gone; name another with --cwd DIR, or see: sessctl relocate --help"
            )
        chosen = answer
    directory = os.path.abspath(os.path.expanduser(chosen))
    if not os.path.isdir(directory):
        raise SessctlError(f"{chosen} is no directory; --cwd takes one that exists")
    if cwd and is_gone and will_run:
        _offer_to_remember(*_what_moved(with_slashes(cwd), directory))
    return directory


def _substitute(cwd: str) -> str:
    """Its repository or nearest parent. If only `/` or a folder such as `/home` is left, the current directory."""
    parent = cwd if os.path.isabs(cwd) else "/"
    while not os.path.isdir(parent):
        parent = os.path.dirname(parent)
    return checkout_root(parent) or (parent if parent.count("/") > 1 else working_directory())


def _what_moved(old: str, new: str) -> tuple[str, str]:
    """If `/Users/me/shop` is now `~/shop`, and `/Users/me` is gone too, that is what has moved."""
    while os.path.basename(old) == os.path.basename(new):
        old_parent, new_parent = os.path.dirname(old), os.path.dirname(new)
        if os.path.isdir(old_parent) or min(old_parent.count("/"), new_parent.count("/")) < 2:
            break
        old, new = old_parent, new_parent
    return old, new


def _offer_to_remember(old: str, new: str) -> None:
    if not (can_ask() and os.isatty(1)):
        warn(f"if it has moved there for good, run: sessctl relocate {quote(old)} {quote(new)}")
    elif confirm(f"Remember that {with_tilde(old)} is now {with_tilde(new)}?", default=False):
        from sessctl.settings.relocating import add_relocation

        try:
            add_relocation(old, new, keep_earlier=True)
        except SessctlError as error:  # the session can go on all the same
            warn(f"not remembered: {error}")
