"""Damage to one file that keeps enough of its structure to get deep into a reader."""

import json
import re
import sqlite3
from collections import defaultdict
from contextlib import closing, suppress

from sessctl.stores.compression import zstd

TEXTS = [
    "", " ", "\0", "a\0b", "/a\0b", "\ud83d", "\x1b]0;x\x07", "a\nb\tc", "-x", "../..", "/", "~", "{id}", "{", "[", "<",
    "file://[", "file:///%00%ff", "²", "9" * 5000, "字" * 3000, "null", "{}", "[]", "[1]", '{"a":1}', "zzzz", "0",
    "0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "2026-13-45T99:99:99.000Z", "2026-06-01T10:00:00+08:00",
    "2026-06-01", "*** Begin Patch\n*** Add File: \0\n",
]  # fmt: skip
NUMBERS = [0, -1, 1, 2, 1.5, -1e300, 1e300, 10**9, 10**15, 2**63 - 1, -(2**63)]
OTHERS = [
    float("inf"),
    None,
    True,
    False,
    2**64 - 1,
    10**30,
    [],
    {},
    [None],
    [[]],
    [{}],
    [1],
    ["a"],
    {"a": 1},
    {"text": 1},
]
BYTES = [b"\0", b"\xff", b"\n", b"\r", b'"', b"\\", b"{", b"[" * 2000, b"\xef\xbb\xbf", b"\x80" * 12, b"---\n", b"```"]
SETTINGS = [
    "", "~", "[", "[]", "{}", "[[1]]", "{a: 1}", "{a = 1}", "1", "-1", "1e999", ".nan", "true", "&a [*a]", "*a", "|",
    "!!binary aGk=", "!!set {a}", "!!int x", "2026-13-45", "0001-01-01", "9999-12-31 23:59:59 -12:00", "10:00:00",
    '"\\0"', '"\\u0000"', '["\\u0000"]', '"\\ud83d"', '"{"', '"{0}"', '"\'"', '""', '[""]', "9" * 5000, "[" * 2000,
]  # fmt: skip
MARKDOWN = [
    b"", b"#### ", b"#### /ask ", b"#### !", b"#### <blank>  ", b"> ", b"> Applied edit to ", b"> Running ", b"+",
    b"> Tokens: 99,999,999,999,999k sent, 1.5k cache hit, ", b"> Run shell command? (Y)es/(N)o [Yes]: n  ", b"```",
    b"<<<<<<< SEARCH", b"=======", b">>>>>>> REPLACE", b"--- ", b"+++ ", b"@@ ", b"<thinking-content-1>",
    b"# aider chat started at 0001-01-01 00:00:00", b"# aider chat started at 9999-12-31 23:59:59",
]  # fmt: skip
_ZSTD = b"\x28\xb5\x2f\xfd"


def mutate_file(path, random):
    data = path.read_bytes()
    if data.startswith(b"SQLite format 3") and random.random() < 0.97:
        with closing(sqlite3.connect(path)) as database, suppress(sqlite3.Error, UnicodeError, IndexError), database:
            database.text_factory = lambda text: text.decode(errors="replace")
            _mutate_database(database, random)
    elif path.suffix == ".jsonl" and data:
        lines = data.split(b"\n")
        number = random.randrange(max(len(lines) - 1, 1))
        lines[number] = mutate(lines[number], random)
        path.write_bytes(b"\n".join(lines))
    elif path.name.startswith(".aider") and random.random() < 0.7:
        path.write_bytes(_mutate_markdown(data, random))
    else:
        path.write_bytes(mutate(data, random))


def _mutate_markdown(data, random):
    """Whole lines go, move or come in, since their starts and their order are the structure."""
    lines = data.split(b"\n")
    start, other = random.randrange(len(lines)), random.randrange(len(lines))
    rest = random.choice([b"", b"  ", lines[start], random.choice(TEXTS).encode(errors="replace") + b"  "])
    new = random.choice(
        [[], lines[other : other + 3], [random.choice(MARKDOWN) + rest], [mutate(lines[start], random)]]
    )
    lines[start : start + random.choice([0, 1, 3])] = new * random.choice([1, 1, 1, 1, 1, 1, 2, 2, 2, 30])
    return b"\n".join(lines)


def mutate(data, random):
    """JSON, text with `key: value` lines, or any other bytes, such as protobuf; each may be compressed."""
    if data.startswith(_ZSTD) and random.random() < 0.9:
        with suppress(zstd.ZstdError):
            return zstd.compress(mutate(zstd.decompress(data), random))
    if random.random() < 0.9:
        with suppress(ValueError, RecursionError):
            return json.dumps(_mutate_value(json.loads(data), random)).replace("Infinity", "1e999").encode()
    values = list(re.finditer(rb"(?m)(?<=[\w*][:=] ).*|(?<= = ).*|^#.*", data))
    if values and random.random() < 0.6:
        value = random.choice(values[: random.choice([10, 1000])])
        return data[: value.start()] + random.choice(SETTINGS).encode() + data[value.end() :]
    start, other = random.randint(0, len(data)), random.randint(0, len(data))
    if random.random() < 0.05:  # a pattern that backtracks takes too long on a repeated piece
        return data[:start] + data[start:][: random.randint(1, 16)] * 5000 + data[start:]
    end = start + random.choice([0, 1, 1, 8, len(data)])
    return (
        data[:start] + random.choice([b"", random.randbytes(1), data[other:][:60], random.choice(BYTES)]) + data[end:]
    )


def _mutate_value(document, random):
    """Each kind of field is as likely as any other, however often it occurs."""
    root, places = [document], defaultdict(list)
    for shape, holder, key in walk(root):
        places[shape].append((holder, key))
    holder, key = random.choice(random.choice(list(places.values())))
    old, choice = holder[key], random.random()
    if choice < 0.1 and holder is not root:
        del holder[key]
    elif choice < 0.2:
        other, other_key = random.choice(random.choice(list(places.values())))
        holder[key] = json.loads(json.dumps(random.choice([[old], {"text": old}, other[other_key]])))
    elif isinstance(old, str) and choice < (0.6 if old.startswith(("{", "[", "<")) else 0.3):
        holder[key] = mutate(old.encode(errors="replace"), random).decode(errors="replace")
    else:
        holder[key] = random.choice(random.choice([TEXTS, TEXTS if isinstance(old, str) else NUMBERS, NUMBERS, OTHERS]))
    return root[0]


def walk(holder, above=()):
    """For each value at any depth: the keys that lead to it, what holds it, and its key there."""
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        shape = (*above, key if isinstance(key, str) else "")
        yield shape, holder, key
        if isinstance(value, dict | list):
            yield from walk(value, shape)


def _mutate_database(database, random):
    def column_of(query):
        return [row[0] for row in database.execute(query)]

    tables = column_of("SELECT name FROM sqlite_master WHERE type = 'table'")
    filled = [table for table in tables if column_of(f'SELECT 1 FROM "{table}" LIMIT 1')]
    if not filled:
        return
    table, choice = random.choice(filled), random.random()
    row = random.choice(column_of(f'SELECT rowid FROM "{table}"'))
    cells = database.execute(f'SELECT * FROM "{table}" WHERE rowid = {row}')
    named = [(column[0], cell) for column, cell in zip(cells.description, cells.fetchall()[0], strict=True)]
    column, old = random.choices(named, [1 + min(len(str(cell)), 400) / 40 for _, cell in named])[0]
    if choice < 0.02:
        database.execute(f'DROP TABLE "{table}"')
    elif choice < 0.05:
        database.execute(f'ALTER TABLE "{table}" RENAME COLUMN "{column}" TO gone')
    elif choice < 0.08:
        database.execute(f'DELETE FROM "{table}" WHERE rowid = {row}')
    else:
        database.execute(f'UPDATE "{table}" SET "{column}" = ? WHERE rowid = {row}', (_mutate_cell(old, random),))


def _mutate_cell(old, random):
    if isinstance(old, bytes) and random.random() < 0.85:
        return mutate(old, random)
    if isinstance(old, str) and old.startswith(("{", "[", "7b")) and random.random() < 0.85:
        with suppress(ValueError):
            return mutate(bytes.fromhex(old), random).hex()
        return mutate(old.encode(), random).decode(errors="replace")
    return random.choice(random.choice([TEXTS, NUMBERS, [None, b"", b"\xff\0"]]))
