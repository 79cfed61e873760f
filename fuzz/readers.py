"""Fuzz every reader: damage one file in a scratch copy of a home folder, and run the real commands on it.

    pip install atheris
    pytest -n0 --basetemp=/tmp/seeds tests/providers tests/commands    # leaves homes made by the builders
    python fuzz/readers.py --seconds 300 --finds /tmp/finds /tmp/seeds/*/home
    python fuzz/readers.py --seconds 600 --finds /tmp/finds --only zed /tmp/seeds/*/home

Any home folder with sessions is a seed, and is only read. One with a single Claude Code session also
brings in sessctl's own files: marks, archives and settings. Each new kind of fault leaves a folder in
`--finds` with its traceback and the damaged file, and the run goes on. The status is 1 if there were any.
"""

import argparse
import os
import re
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["sessctl"], exclude=["sessctl.cli", "sessctl.providers.agent"]):
    from checks import check_commands, check_secrets, check_store, run
    from mutations import mutate_file
    from seeds import LONG_AGO, Seed, secret_texts

    from sessctl.providers.agent import load
    from sessctl.providers.registry import all_agents
    from sessctl.stores.salvage import salvage

    for agent in all_agents():
        load(agent.provider)

_SECONDS_AN_INPUT = 3
_MEMORY_BYTES = 3 << 30
_CONFIG = b"""redact = true
[resume]
default = "here"
[terminals]
mine = "term -e {command}"
[search]
sieve = true
[providers.claude]
enabled = true
resume = "claude -r {id}"
"""
_RECORDS = b'{"a": [1, {"b": "\\ud83d"}]}\0\0{"c": NaN}{"d": "cut'


class Hang(BaseException):
    """Not an Exception, which a reader's guards would swallow."""


class Fuzzer:
    def __init__(self, homes, scratch, finds, only, skip):
        self.finds, self.tried, self.faults = finds, Counter(), Counter()
        self.targets = defaultdict(list)
        """By reader: a seed, a file in it, and the check to make once that is damaged."""
        seeds = [Seed(home, scratch / str(number)) for number, home in enumerate(homes)]
        for seed in seeds:
            for agent, files in seed.files.items() if seed.is_sound else ():
                for file in files:
                    self.targets[agent].append((seed, file, partial(check_store, seed, agent, file)))
        single = [seed for seed in seeds if len(seed.summaries) == 1 and seed.summaries[0].provider == "claude"]
        if single:
            self._add_own_files(
                Seed(max(single, key=lambda seed: seed.summaries[0].messages).original, scratch / "own")
            )
        self.names = sorted({*(only or self.targets)} - {*skip})
        if lacking := [name for name in self.names if not self.targets[name]]:
            sys.exit(f"no seed for {', '.join(lacking)}")

    def _add_own_files(self, seed):
        id = seed.summaries[0].id
        run("tag", id, "-t", "kept"), run("name", id, "A name"), run("pin", id), run("archive", id)
        data = seed.path / ".local/share/sessctl"

        def add(reader, path, check, content=None):
            if content:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            self.targets[reader].append((seed, path, check))

        def check_own():
            check_commands(id, Random(self.tried.total()))
            run("restore", id, "--dry-run"), run("archive", id, "--dry-run"), run("resume", id, "--print")

        def check_salvage():
            assert all(record is None or record[:1] == b"{" for record in salvage(Path("line").read_bytes()))

        add("marks", data / "marks.json", check_own)
        add("config", seed.path / ".config/sessctl/config.toml", check_own, _CONFIG)
        add("salvage", seed.path / "line", check_salvage, _RECORDS)
        for number, text in enumerate(secret_texts()):
            path = seed.path / f"secret{number}"
            add("secrets", path, partial(check_secrets, path), text.encode())
        for form in "--json", "--jsonl", "-q":
            piped = seed.path / f"piped{form}"
            add("stdin", piped, lambda piped=piped: run("show", "-", stdin=piped.read_bytes()), run("ls", form))
        for file in seed.files[seed.summaries[0].provider]:
            file.unlink()  # so that the archive is what gets read
        for file in sorted((data / "archive").rglob("*.*")):
            if file.is_file():
                add("archive", file, check_own)

    def try_input(self, data):
        """Four bytes choose the file, and each further four one mutation."""
        choose = Random(data[:4])
        reader = min(choose.sample(self.names, min(3, len(self.names))), key=self.tried.__getitem__)
        seed, path, check = choose.choice(self.targets[reader])
        original = path.read_bytes()
        self.tried[reader] += 1
        seed.enter()
        try:
            for start in range(4, max(len(data), 5), 4):
                mutate_file(path, Random(data[: start + 4]))
            os.utime(path, (LONG_AGO, LONG_AGO))
            signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS_AN_INPUT)
            check()
        except (Exception, Hang) as error:
            self._keep(reader, error, seed, path, original)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            path.write_bytes(original)
            os.utime(path, (LONG_AGO, LONG_AGO))

    def _keep(self, reader, error, seed, path, original):
        where = traceback.extract_tb(error.__traceback__)[-1]
        words = re.sub(r"'[^']*'|`[^`]*`|\d+", "_", str(error))[:90]
        kind = f"{reader}: {type(error).__name__} in {Path(where.filename).name}:{where.name}: {words!a}"
        self.faults[kind] += 1
        if self.faults[kind] == 1:
            folder = Path(tempfile.mkdtemp(prefix=f"{reader}-", dir=self.finds))
            report = [f"{seed.original / path.relative_to(seed.path)}\n", *traceback.format_exception(error)]
            (folder / "report").write_text("".join(report), errors="replace")
            (folder / "before").write_bytes(original)
            shutil.copyfile(path, folder / "after")
            print(folder.name, kind, flush=True)


def _hang(*_):
    raise Hang


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("homes", nargs="+", type=lambda text: Path(text).resolve())
    parser.add_argument("--finds", required=True, type=lambda text: Path(text).resolve())
    parser.add_argument("--seconds", type=float, default=300, help="of CPU time, however busy the machine is")
    parser.add_argument("--only", action="append", metavar="READER")
    parser.add_argument("--skip", action="append", metavar="READER", default=[])
    options = parser.parse_args()
    options.finds.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix="sessctl-fuzz-")).resolve()
    fuzzer = Fuzzer(options.homes, scratch, options.finds, options.only, options.skip)
    signal.signal(signal.SIGVTALRM, _hang)
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))
    start = time.process_time()

    def try_input(data):
        fuzzer.try_input(data)
        if (spent := time.process_time() - start) > options.seconds:  # libFuzzer never returns to Python
            inputs = f"{fuzzer.tried.total()} inputs {dict(fuzzer.tried)}"
            print(f"{spent:.0f} CPU seconds, {inputs}, {len(fuzzer.faults)} kinds of fault", flush=True)
            shutil.rmtree(scratch)
            os._exit(bool(fuzzer.faults))

    atheris.Setup([sys.argv[0], "-max_len=16", "-len_control=0", "-verbosity=0"], try_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
