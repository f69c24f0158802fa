"""The files of a submission, with archives opened and links left alone."""

import contextlib
import functools
import hashlib
import io
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from autograde.grading.intake.reading import Unreadable

MAX_FILES = 2_000
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_ZIP_DEPTH = 2
LITTER = {".ipynb_checkpoints", "__pycache__", "__MACOSX", ".git", ".venv", ".DS_Store"}
TIMESTAMP_FILE, SECRET_FILE = "timestamp.txt", "submission_secret.txt"
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


@dataclass(frozen=True)
class File:
    """`name` is relative and safe to write under. A link has no `read`."""

    name: str
    size: int
    modified: float
    read: Callable[[], bytes] | None


def walk(folder: Path, prefix: str = "") -> Iterator[File]:
    if folder.is_symlink():
        yield File(folder.name, 0, 0, None)
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name in LITTER or entry.name.startswith("._"):
            continue
        facts, path = entry.stat(follow_symlinks=False), Path(entry.path)
        if stat.S_ISDIR(facts.st_mode):
            yield from walk(path, f"{prefix}{entry.name}/")
        else:
            read = path.read_bytes if stat.S_ISREG(facts.st_mode) else None
            yield File(prefix + entry.name, facts.st_size, facts.st_mtime, read)


def within_limits(files: Iterator[File]) -> list[File]:
    kept, size = [], 0
    for file in files:
        kept.append(file)
        size += file.size
        if len(kept) > MAX_FILES:
            raise Unreadable(f"the submission holds more than {MAX_FILES:,} files")
        if size > MAX_UNPACKED_BYTES:
            raise Unreadable(f"the submission unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB")
    return kept


def fingerprint(folder: Path) -> str:
    digest = hashlib.sha256()
    try:
        for file in within_limits(walk(folder)):
            content = file.read() if file.read else b"link"
            digest.update(f"{file.name!a} {len(content)}\n".encode() + content)
    except (Unreadable, OSError, RecursionError) as error:
        digest.update(ascii(error).encode())
    return digest.hexdigest()


def safe_name(name: str) -> str:
    """An archive member's path, unable to leave the folder that it is written to."""
    parts = PurePosixPath(name.replace("\\", "/").replace("\0", "")).parts
    kept = (part for part in parts if part.strip("/. "))
    return "/".join(part.encode(errors="replace")[-200:].decode(errors="ignore") for part in kept)


def members(archive: zipfile.ZipFile) -> Iterator[File]:
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # macOS and PHP write UTF-8 names without saying so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        name = safe_name(name)
        parts = name.split("/")
        if info.is_dir() or not name or LITTER & set(parts) or parts[-1].startswith("._"):
            continue
        is_link = stat.S_ISLNK(info.external_attr >> 16)
        read = None if is_link else functools.partial(_read_member, archive, info)
        yield File(name, info.file_size, _modified(info), read)


def _modified(info: zipfile.ZipInfo) -> float:
    try:
        return datetime(*info.date_time, tzinfo=UTC).timestamp()
    except ValueError:
        return 0


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)
    except ZIP_ERRORS:
        raise Unreadable(f"{info.filename} is damaged or encrypted in its archive") from None


def unpacked(files: list[File], problems: list[str], depth: int = 0) -> Iterator[File]:
    """Each file, and after a zip the files that it holds."""
    for file in files:
        yield file
        if file.read and file.name.lower().endswith(".zip") and depth < MAX_ZIP_DEPTH:
            try:
                inside = within_limits(members(zipfile.ZipFile(io.BytesIO(file.read()))))
            except ZIP_ERRORS:
                problems.append(f"{file.name} is a damaged archive")
                continue
            for member in unpacked(inside, problems, depth + 1):
                yield File(f"{file.name}/{member.name}", member.size, member.modified, member.read)
