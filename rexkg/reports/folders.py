"""A file per report, as text or as Open-i's XML, in a folder or an archive → records."""

import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from defusedxml import DefusedXmlException, ElementTree

from rexkg.errors import InputError
from rexkg.files import check_unpacked_size, decode, read_bytes, suffix
from rexkg.reports.rows import Record

NOT_A_REPORT = re.compile(r"(?:^|/)(?:\.[^./]|__MACOSX/)|(?:^|/)(?:readme|licen[cs]e|sha\d+sums)[^/]*$", re.IGNORECASE)


def read_collection(path: Path) -> list[Record]:
    """Files come in the order of their names, with `2.txt` before `10.txt`."""
    try:
        files = dict(_in_folder(path) if path.is_dir() else _in_archive(path))
    except tarfile.TarError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError:
        raise InputError(f"{path} cannot be read as an archive. Copy it again, or unpack it.") from None
    if not files:
        raise InputError(f"{path} holds no .txt or .xml file. Give the path of the file or folder with the reports.")
    if len({suffix(Path(name)) for name in files}) > 1:
        raise InputError(f"{path} holds both .txt and .xml files. Give a folder that holds the reports alone.")
    stems = {name: Path(name.removesuffix(".gz")).stem for name in files}
    ids = stems if len(set(stems.values())) == len(files) else {name: name for name in files}
    return [
        parse_open_i(files[name], f"{path}/{name}")
        if suffix(Path(name)) == ".xml"
        else Record(f"{path}/{name}", {"id": ids[name], "report": decode(files[name], f"{path}/{name}")})
        for name in sorted(files, key=lambda name: re.sub(r"\d+", lambda number: number[0].zfill(20), name))
    ]


def parse_open_i(content: bytes, place: str) -> Record:
    try:
        root = ElementTree.fromstring(content)
    except DefusedXmlException:
        raise InputError(f"{place} defines XML entities, which are never expanded. Remove its DOCTYPE.") from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{place}: not valid XML ({error}). Mend it, or copy it again.") from None
    sections = {part.get("Label", "report").lower(): "".join(part.itertext()) for part in root.iter("AbstractText")}
    if not sections:
        raise InputError(f"{place} has no AbstractText. Of XML, only Open-i's reports are read.")
    uid = root.find("uId")
    # The archive does not say which view an image is. The frontal one mostly comes first.
    views = dict(zip(("frontal", "lateral"), (image.get("id") for image in root.iter("parentImage")), strict=False))
    tags = ";".join(tag.text or "" for tag in root.iter("major"))
    return Record(place, {"uid": Path(place).stem if uid is None else uid.get("id"), **sections, "mesh": tags, **views})


def _is_report(name: str) -> bool:
    return name.lower().endswith((".txt", ".xml")) and not NOT_A_REPORT.search(name)


def _in_folder(folder: Path) -> Iterator[tuple[str, bytes]]:
    for file in folder.rglob("*"):
        if _is_report((name := file.relative_to(folder).as_posix()).removesuffix(".gz")) and file.is_file():
            yield name, read_bytes(file)


def _in_archive(path: Path) -> Iterator[tuple[str, bytes]]:
    """Members are read in memory, so that their names never reach the file system."""
    if suffix(path) == ".zip":
        with zipfile.ZipFile(io.BytesIO(read_bytes(path))) as zipped:
            entries = [entry for entry in zipped.infolist() if _is_report(entry.filename)]
            check_unpacked_size(sum(entry.file_size for entry in entries), path)
            yield from ((entry.filename, zipped.read(entry)) for entry in entries)
        return
    with tarfile.open(fileobj=io.BytesIO(read_bytes(path)), mode="r:") as tar:
        members = [member for member in tar if member.isfile() and _is_report(member.name)]
        check_unpacked_size(sum(member.size for member in members), path)
        yield from ((member.name, file.read()) for member in members if (file := tar.extractfile(member)))
