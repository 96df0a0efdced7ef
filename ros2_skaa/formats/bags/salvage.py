"""Copies what can still be read of a bag that was cut off into a sound, temporary one."""

import io
import logging
import os
import re
import shutil
import sqlite3
import struct
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NamedTuple

import lz4.frame

from ros2_skaa.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_JOURNALS = ("-wal", "-journal")
_PART = re.compile(r"(.*?)(?:_(\d+))?\.(?:db3|mcap)(?:\.zstd)?")
_MCAP_MAGIC, _ZSTD_MAGIC = b"\x89MCAP0\r\n", b"\x28\xb5\x2f\xfd"
_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK = 3, 4, 5, 6  # MCAP's opcodes
_LONGEST_RECORD = 2**30  # bytes; a longer one is noise where a length should be
_PAGE = 4096  # bytes, in SQLite by default
_TABLES = """
    CREATE TABLE topics(id INTEGER PRIMARY KEY, name, type, serialization_format);
    CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data);
    CREATE INDEX timestamp_idx ON messages(timestamp);
"""
_log = logging.getLogger(__name__)


class _Message(NamedTuple):
    topic: tuple[str, str]  # name and type
    time: int
    data: bytes


def was_left_open(path: Path) -> bool:
    """Signs of a recorder's death in an SQLite file that may open without complaint."""
    if path.suffix != ".db3":
        return False
    journals = [Path(f"{path}{ending}") for ending in _JOURNALS]
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 1, 0) // _PAGE * _PAGE)
        last_page = file.read()
    is_torn = len(last_page) < _PAGE or not any(last_page)
    return is_torn or any(journal.exists() and journal.stat().st_size for journal in journals)


def salvage(path: Path) -> Path | None:
    """A lone .db3 that lasts until the next bag is salvaged; None if no message is left."""
    parts = tuple((part, part.stat().st_mtime_ns, part.stat().st_size) for part in _parts_of(path))
    if not parts:
        raise InputError("not a bag: it has no metadata.yaml, and no .db3 or .mcap file")
    scratch = _salvaged(path, parts)
    return Path(scratch.name) / "salvaged.db3" if scratch else None


def _parts_of(path: Path) -> list[Path]:
    """The files of a bag, in order. Power may fail with a part compressed but not yet removed."""
    matches = (
        [_PART.fullmatch(file.name) for file in sorted(path.iterdir())] if path.is_dir() else []
    )
    found = [match for match in matches if match]
    if len({match[1] for match in found}) > 1:
        raise InputError("not a bag, but a folder of several: name them one by one")
    by_number = {int(match[2] or -1): path / match[0] for match in reversed(found)}
    return [by_number[number] for number in sorted(by_number)] if path.is_dir() else [path]


@lru_cache(maxsize=1)  # a command opens its input more than once
def _salvaged(
    path: Path, parts: tuple[tuple[Path, int, int], ...]
) -> "TemporaryDirectory[str] | None":
    scratch = TemporaryDirectory(prefix="skaa")
    topics: dict[tuple[str, str], int] = {}
    with closing(sqlite3.connect(Path(scratch.name) / "salvaged.db3")) as copy, copy:
        copy.executescript(_TABLES)
        for part, _, _ in parts:
            rows = (
                (topics.setdefault(topic, len(topics) + 1), time, _uncompressed(data))
                for topic, time, data in _messages(part)
            )
            copy.executemany("INSERT INTO messages VALUES(NULL, ?, ?, ?)", rows)
        named = [(number, *topic) for topic, number in topics.items()]
        copy.executemany("INSERT INTO topics VALUES(?, ?, ?, 'cdr')", named)
        query = "SELECT count(*), (max(timestamp) - min(timestamp)) / 1e9 FROM messages"
        count, seconds = copy.execute(query).fetchone()
    if not count:
        scratch.cleanup()
        return None
    _log.warning(
        "%s: cut off, or only part of a bag; reading the %d messages, over %.1f s, that are whole",
        *(path, count, seconds),
    )
    return scratch


def _uncompressed(data: bytes) -> bytes:
    """Only the metadata says that each message is compressed, but none in CDR starts like this."""
    return zstd.decompress(data) if data.startswith(_ZSTD_MAGIC) else data


def _messages(part: Path) -> Iterator[_Message]:
    with TemporaryDirectory(prefix="skaa") as scratch:
        # SQLite writes to what it recovers, and the user's files must stay as they are.
        copy = Path(scratch) / part.name.removesuffix(".zstd")
        with part.open("rb") as source, copy.open("wb") as target:
            _copy_until_damage(zstd.open(source) if part.suffix == ".zstd" else source, target)
        if copy.suffix == ".mcap":
            yield from _mcap_messages(copy)
            return
        for ending in _JOURNALS:
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{part}{ending}", f"{copy}{ending}")
        # SQLite would fill up a page that is not whole with zeros.
        os.truncate(copy, copy.stat().st_size // _PAGE * _PAGE)
        yield from _sqlite_messages(copy)


def _copy_until_damage(source: io.BufferedIOBase, target: IO[bytes]) -> None:
    with suppress(EOFError, zstd.ZstdError, RuntimeError):  # the last is lz4's
        while piece := source.read1(2**16):
            target.write(piece)


def _sqlite_messages(path: Path) -> Iterator[_Message]:
    with closing(sqlite3.connect(path)) as database, suppress(sqlite3.DatabaseError):
        # Otherwise a file that is shorter than its header says is refused whole.
        database.execute("PRAGMA writable_schema = ON")
        topics = {row[0]: row[1:] for row in database.execute("SELECT id, name, type FROM topics")}
        query = "SELECT topic_id, timestamp, data FROM messages ORDER BY id"
        for topic, time, data in database.execute(query):
            if topic not in topics or not data:
                return
            yield _Message(topics[topic], time, data)


def _mcap_messages(path: Path) -> Iterator[_Message]:
    types: dict[int, str] = {}
    topics: dict[int, tuple[str, str]] = {}
    with path.open("rb") as file, suppress(struct.error, KeyError, UnicodeDecodeError):
        if file.read(len(_MCAP_MAGIC)) != _MCAP_MAGIC:
            return
        for opcode, content in _mcap_records(file):
            if opcode == _SCHEMA:
                types[struct.unpack_from("<H", content)[0]] = _text_at(content, 2)
            elif opcode == _CHANNEL:
                number, schema = struct.unpack_from("<HH", content)
                topics[number] = (_text_at(content, 4), types.get(schema, ""))
            elif opcode == _MESSAGE:
                channel, _, time = struct.unpack_from("<HIQ", content)
                yield _Message(topics[channel], time, content[22:])


def _mcap_records(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Whole records, including those at the front of a chunk that is not whole."""
    head = file.read(9)
    while len(head) == 9:
        opcode, length = struct.unpack("<BQ", head)
        if opcode == 0 or length > _LONGEST_RECORD:
            return
        content, head = file.read(length), file.read(9)
        if opcode == _CHUNK:
            compression = _text_at(content, 28)
            packed, records = io.BytesIO(content[40 + len(compression) :]), io.BytesIO()
            unpack = {"": io.BufferedReader, "zstd": zstd.open, "lz4": lz4.frame.open}[compression]
            _copy_until_damage(unpack(packed), records)
            records.seek(0)
            yield from _mcap_records(records)
        elif len(content) == length and head != bytes(9):  # zeros stand for blocks never written
            yield opcode, content


def _text_at(content: bytes, offset: int) -> str:
    (length,) = struct.unpack_from("<I", content, offset)
    return content[offset + 4 : offset + 4 + length].decode()
