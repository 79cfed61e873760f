"""What follows a command once its answer is out."""

from sessctl.history import History


def catch_up(history: History) -> None:
    """Bring the archive up to date with what the command has seen. Most commands find nothing to do."""
    index = history.latest_index
    if index and not history.is_read_only and (index.stale_archives or index.report.unchecked_bytes):
        from sessctl.archive import sync

        sync.catch_up(history)
