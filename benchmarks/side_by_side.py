"""Time sessctl beside fast-resume and ripgrep, on any home folder.

    python benchmarks/side_by_side.py HOME --sessctl PATH --fr PATH [--earlier PATH] [--only REGEX] [--growing]

A command and its peer run in turns, in a clean environment, with caches in a temporary folder, and
the medians are compared. If HOME/truth.json names planted words, they are searched for and the
answers are checked; otherwise give the words as options.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from programs import environment, program

FLOOR = """
import os, sys
for top in sys.argv[1:]:
    for _, _, names, descriptor in os.fwalk(top):
        for name in names:
            os.stat(name, dir_fd=descriptor)
os._exit(0)
"""
WORDS = "rare", "common", "chinese", "output"
THREE_WORDS, MISSPELT = "test file error", "test file errror"
LARGE_SESSION_BYTES = 4 << 20


@dataclass
class Row:
    label: str
    ours: list[str]
    peer: list[str]
    """Its first word is `fr`, `rg`, or `sessctl` for another command of the same sessctl."""
    cold: bool = False
    expected: list[str] | None = None
    """The ids that the output must hold."""
    terminal: bool = False


@dataclass
class Run:
    seconds: float
    megabytes: int
    """Of the largest process."""
    output: bytes
    failed: bool


class Program:
    """One that is timed. Each has a cache of its own."""

    def __init__(self, path: str, options: argparse.Namespace, scratch: Path) -> None:
        self.path, self._scratch, self._cpu_time = path, scratch, options.cpu
        self._env = environment(options.home, scratch) | {"PAGER": ""}

    def erase_cache(self) -> None:
        shutil.rmtree(self._scratch / "cache", ignore_errors=True)

    def run(self, words: list[str], terminal: bool = False) -> Run:
        reader, writer = os.openpty() if terminal else os.pipe()
        start = time.perf_counter()
        streams = {"stdin": subprocess.DEVNULL, "stdout": writer, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([self.path, *words], env=self._env, **streams)
        os.close(writer)
        chunks = []
        with suppress(OSError):  # how a terminal says that its other side is closed
            while chunk := os.read(reader, 1 << 16):
                chunks.append(chunk)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = usage.ru_utime + usage.ru_stime if self._cpu_time else time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        os.close(reader)
        megabytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        return Run(seconds, megabytes, b"".join(chunks), failed=process.returncode not in (0, 1))


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.home = options, options.home.resolve()
        self.stores = [str(path) for name in (".claude", ".codex") if (path := self.home / name).exists()]
        paths = {name: getattr(options, name) for name in ("sessctl", "earlier", "fr", "rg")}
        paths["python"] = str(Path(options.sessctl).with_name("python"))
        self.programs = {name: Program(path, options, scratch / name) for name, path in paths.items() if path}
        self.versions = [name for name in ("sessctl", "earlier") if name in self.programs]
        self.sessions = json.loads(self.programs["sessctl"].run(["ls", "--json"]).output)

    def rows(self) -> list[Row]:
        truth = self.home / "truth.json"
        planted = json.loads(truth.read_bytes())["planted"] if truth.exists() else {}
        word = {name: getattr(self.options, name) or planted[name]["text"] for name in WORDS}
        ids = {name: None if getattr(self.options, name) else planted[name]["ids"] for name in WORDS}
        fr = ["fr", "--json"]
        every, twenty, common = [*fr, "--all"], [*fr, "--limit", "20"], [*fr, "--limit", "20", word["common"]]
        median = sorted(self.sessions, key=lambda session: session["bytes"])[len(self.sessions) // 2]["short"]
        large = min(self.sessions, key=lambda session: abs(session["bytes"] - LARGE_SESSION_BYTES))
        show_large, size = ["sessctl", "show", large["id"]], f"{large['bytes'] / 2**20:.1f} MB"
        search, ten = ["search", "--json"], [*fr, "--limit", "10"]
        grep_rare, grep20 = ["grep", "--json", word["rare"]], ["grep", "--json", "-n", "20"]

        def listing(name: str, *more: str) -> Row:
            label, rg = " ".join(["grep -l", *more, name.upper()]), ["rg", "-ilF", word[name], *self.stores]
            return Row(label, ["grep", "-l", *more, word[name]], rg, expected=ids[name])

        return [
            Row("ls --json, no index yet", ["ls", "--json"], every, cold=True),
            Row("ls -n 20, no index yet", ["ls", "-n", "20"], twenty, cold=True),
            Row("grep --json RARE, no index yet", grep_rare, [*fr, word["rare"]], cold=True, expected=ids["rare"]),
            Row("search, no index yet", [*search, THREE_WORDS], [*ten, THREE_WORDS], cold=True),
            Row("scan from nothing", ["scan"], every, cold=True),
            Row("ls --json", ["ls", "--json"], every, expected=[session["id"] for session in self.sessions]),
            Row("ls, piped", ["ls"], every),
            Row("ls --json -n 20", ["ls", "--json", "-n", "20"], twenty),
            Row("ls, on a terminal", ["ls"], twenty, terminal=True),
            Row("show, median session", ["show", median], twenty),
            Row("show, on a terminal", ["show", median], twenty, terminal=True),
            Row("Tab after show", ["__complete", "--", "show", ""], twenty),
            Row("stats --json", ["stats", "--json"], every),
            Row("search --json, three common words", [*search, THREE_WORDS], [*ten, THREE_WORDS]),
            Row("search --json, one of them misspelt", [*search, MISSPELT], [*ten, MISSPELT]),
            Row("search --json CHINESE", [*search, word["chinese"]], [*ten, word["chinese"]]),
            Row("grep --json RARE", grep_rare, [*fr, word["rare"]], expected=ids["rare"]),
            Row("grep --json -n 20 COMMON", [*grep20, word["common"]], common),
            Row("grep --json -n 20 jwt", [*grep20, "jwt"], common),
            Row("grep --json -n 20 -E (two words)", [*grep20, "-E", f"{word['rare']}|{word['common']}"], common),
            listing("rare"),
            listing("chinese"),
            listing("output", "--all"),
            Row("grep -l the, against RARE", ["grep", "-l", "the"], ["sessctl", "grep", "-l", word["rare"]]),
            Row(f"handoff of {size}, against show", ["handoff", large["id"]], show_large),
            Row(f"export of {size}, against show", ["export", large["id"]], show_large),
        ]

    def measure(self, row: Row) -> dict[str, list[Run]]:
        """The runs of each version, of its peer, and of the floor."""
        runs: dict[str, list[Run]] = defaultdict(list)
        peer, *peer_words = row.peer
        if not row.cold:
            for version in self.versions:
                self.programs[version].run(["scan"])
            self.programs[peer].run(peer_words)
        for _ in range(self.options.cold_runs if row.cold else self.options.runs):
            for series in runs.values():  # a child's peak memory starts from this process's, so keep that small
                series[-1].output = b""
            for name in [*self.versions, peer] if row.cold else ():
                self.programs[name].erase_cache()
            if self.options.growing:
                self.grow()
            for version in self.versions:
                runs[version].append(self.programs[version].run(row.ours, row.terminal))
                if peer == "sessctl":
                    runs[f"{version} peer"].append(self.programs[version].run(peer_words))
            if peer != "sessctl":
                run = self.programs[peer].run(peer_words)
                for version in self.versions:
                    runs[f"{version} peer"].append(run)
            runs["floor"].append(self.programs["python"].run(["-c", FLOOR, *self.stores]))
        return runs

    def table_line(self, row: Row) -> str:
        runs = self.measure(row)
        check(row, runs["sessctl"], runs["sessctl peer"])
        ms = {name: statistics.median(run.seconds for run in series) * 1000 for name, series in runs.items()}
        cells = [
            row.label,
            f"{ms['sessctl']:,.0f}",
            f"{row.peer[0]} {ms['sessctl peer']:,.0f}",
            f"{ms['sessctl'] / ms['sessctl peer']:.2f}",
            f"{ms['floor'] / ms['sessctl peer']:.2f}",
            str(max(run.megabytes for run in runs["sessctl"])),
        ]
        if "earlier" in runs:
            figures = [f"{ms['earlier']:,.0f}", f"{ms['earlier'] / ms['earlier peer']:.2f}"]
            cells += ["", ""] if any(run.failed for run in runs["earlier"]) else figures  # it may lack the command
        return f"| {' | '.join(cells)} |"

    @property
    def growing_file(self) -> Path:
        return Path(next(session["path"] for session in self.sessions if session["provider"] == "claude"))

    def grow(self) -> None:
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        record = {"type": "user", "uuid": str(uuid.uuid4()), "sessionId": self.growing_file.stem, "timestamp": now}
        with self.growing_file.open("a") as file:
            file.write(json.dumps(record | {"message": {"role": "user", "content": "one more thing"}}) + "\n")

    def report(self) -> None:
        rows = [row for row in self.rows() if not (row.cold and self.options.growing)]
        chosen = [row for row in rows if re.search(self.options.only, row.label)]
        if not chosen:
            sys.exit("\n  ".join(["--only matches none of the rows:", *(row.label for row in rows)]))
        columns = ["ms", "Peer, ms", "Ratio", "Floor", "MB"]
        columns += ["Earlier: ms", "Ratio"] if self.options.earlier else []
        print(f"| sessctl | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
        original = self.growing_file.stat() if self.options.growing else None
        try:
            for row in chosen:
                print(self.table_line(row), flush=True)
        finally:
            if original:
                os.truncate(self.growing_file, original.st_size)
                os.utime(self.growing_file, ns=(original.st_atime_ns, original.st_mtime_ns))


def check(row: Row, ours: list[Run], peers: list[Run]) -> None:
    if any(run.failed for run in ours + peers):
        sys.exit(f"a command failed: {row.label}")
    if row.expected is not None:
        output = ours[-1].output
        found = [session["id"] for session in json.loads(output)] if "--json" in row.ours else output.decode().split()
        if sorted(found) != sorted(row.expected):
            sys.exit(f"wrong answer: {row.label}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("home", type=Path)
    for name in "sessctl", "fr", "rg":
        parser.add_argument(f"--{name}", type=program, default=name)
    parser.add_argument("--earlier", type=program, help="a second sessctl to time in the same turns, such as a release")
    for name in WORDS:
        parser.add_argument(f"--{name}", metavar="WORD")
    parser.add_argument("--only", default="", metavar="REGEX", help="only the rows whose label matches")
    parser.add_argument("--runs", type=int, default=21)
    parser.add_argument("--cold-runs", type=int, default=3, help="for the rows that start with no index")
    parser.add_argument("--cpu", action="store_true", help="count the CPU time of all processes, for a busy machine")
    parser.add_argument(
        "--growing", action="store_true", help="add a message to one session before every run, and undo that at the end"
    )
    options = parser.parse_args()
    if options.growing and not (options.home / "truth.json").exists():
        parser.error("--growing writes to a session, so it needs a generated home with a truth.json")
    with tempfile.TemporaryDirectory() as scratch:
        Bench(options, Path(scratch)).report()


if __name__ == "__main__":
    main()
