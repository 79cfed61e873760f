"""Time the picker beside fast-resume, as they appear in tmux.

    python benchmarks/picker.py HOME --sessctl PATH --fr PATH [--fzf PATH] [--word WORD]

Both run in turns, in a tmux server of their own, with caches in a temporary folder. tmux says when a program has
drawn. A step is done when the part of the screen that it concerns changes for the last time.
"""

import argparse
import json
import select
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from programs import environment, program

COLUMNS, LINES = 120, 30
QUIET_SECONDS, PATIENCE_SECONDS = 0.4, 30
ROWS = {"sessctl": (slice(3, 6), slice(0, 110)), "fr": (slice(7, 10), slice(0, 70))}
"""The lines and columns of the first three rows."""
PREVIEW = slice(LINES // 2 + 1, LINES), slice(0, 100)
PROMPT = slice(0, 1), slice(0, COLUMNS)
MOVES = 6


class Tmux:
    """A client in control mode."""

    def __init__(self, socket: Path, env: dict[str, str]) -> None:
        argv = ["tmux", "-u", "-S", socket, "-f", "/dev/null", "-C", "new-session", "env", "PS1=$ ", "sh"]
        self._client = subprocess.Popen(argv, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self._unread, self._has_drawn = b"", False
        self._reply()
        self.command(f"refresh-client -C {COLUMNS}x{LINES}")

    def close(self) -> None:
        self._client.communicate(b"kill-server\n")

    def command(self, line: str) -> list[str]:
        self._client.stdin.write(f"{line}\n".encode())
        return self._reply()

    def timed(self, keys: str, part: tuple[slice, slice]) -> float:
        """Seconds from the keys until that part of the screen, which they have to change, is as it stays."""
        shown, start, changed = self._look(part), time.perf_counter(), None
        self.command(f"send-keys {keys}")
        while not changed or time.perf_counter() - changed < QUIET_SECONDS:
            if time.perf_counter() - start > PATIENCE_SECONDS:
                sys.exit("\n".join([f"no answer to {keys} on:", *self.command("capture-pane -p")]))
            if not self._has_drawn:
                self._line(QUIET_SECONDS / 5)
            elif shown != (shown := self._look(part)):
                changed = time.perf_counter()
        return changed - start

    def _look(self, part: tuple[slice, slice]) -> list[str]:
        self._has_drawn = False
        return [line[part[1]].rstrip() for line in self.command("capture-pane -p")[part[0]]]

    def _reply(self) -> list[str]:
        while not self._line().startswith("%begin"):
            pass
        return list(iter(lambda: None if (line := self._line()).startswith(("%end", "%error")) else line, None))

    def _line(self, patience: float | None = None) -> str | None:
        while b"\n" not in self._unread:
            if not select.select([self._client.stdout], [], [], patience)[0]:
                return None
            self._unread += self._client.stdout.read(1 << 16) or sys.exit("tmux has ended")
        line, _, self._unread = self._unread.partition(b"\n")
        self._has_drawn |= line.startswith(b"%output")
        return line.decode(errors="replace")


def one_round(tmux: Tmux, name: str, argv: list[str], word: str, times: dict[str, list[float]]) -> None:
    tmux.timed(f"-l {shlex.quote(shlex.join(argv))}", PROMPT)
    times[f"{name} start"].append(tmux.timed("Enter", ROWS[name]))
    for _ in range(MOVES if name == "sessctl" else 0):
        times["sessctl preview"].append(tmux.timed("Down", PREVIEW))
    times[f"{name} word"].append(tmux.timed(f"-l {shlex.quote(word)}", ROWS[name]))
    tmux.timed("Escape", ROWS[name])
    tmux.timed("clear Enter", PROMPT)


def measure(options: argparse.Namespace, scratch: Path) -> dict[str, list[float]]:
    (scratch / "fzf").symlink_to(options.fzf)
    env = environment(options.home, options.cache or scratch)
    env["PATH"] = f"{scratch}:{env['PATH']}"
    word = options.word or json.loads((options.home / "truth.json").read_bytes())["planted"]["some"]["text"]

    def run(*argv: str) -> float:
        start = time.perf_counter()
        subprocess.run(argv, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        return time.perf_counter() - start

    run(options.sessctl, "scan")
    run(options.fr, "--json", "--limit", "20")
    tmux, times = Tmux(scratch / "socket", env), defaultdict(list)
    try:
        for _ in range(options.runs):
            one_round(tmux, "sessctl", [options.sessctl, "pick"], word, times)
            one_round(tmux, "fr", [options.fr, "--no-images"], word, times)
            times["fr json"] += [run(options.fr, "--json", "--limit", "20") for _ in range(3)]
    finally:
        tmux.close()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    for name in "sessctl", "fr", "fzf":
        parser.add_argument(f"--{name}", type=program, default=name)
    parser.add_argument("--word", help="what to type; by default a word that HOME/truth.json names")
    parser.add_argument("--cache", type=Path, help="keep the caches in this folder, for the next run")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:  # the path of a socket has to be short
        medians = {name: statistics.median(times) * 1000 for name, times in measure(options, Path(scratch)).items()}
    print("| The picker | ms | Peer, ms | Ratio |\n|---|--:|--:|--:|")
    for label, ours, peer in (
        ("From typing a word to its results", "word", "word"),
        ("From moving the cursor to the preview", "preview", "json"),
        ("From starting to the first rows", "start", "json"),
    ):
        mine, theirs = medians[f"sessctl {ours}"], medians[f"fr {peer}"]
        print(f"| {label} | {mine:.0f} | fr{' --json' * (peer == 'json')} {theirs:.0f} | {mine / theirs:.2f} |")


if __name__ == "__main__":
    main()
