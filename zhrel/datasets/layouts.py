"""Reads a labelled file in any layout that zhrel knows."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from zhrel.datasets import json_lines, label_studio, semeval, tables
from zhrel.datasets.corpus import BadRow, Corpus, CorpusRow, Reader
from zhrel.datasets.labelled import Labelled
from zhrel.display import say
from zhrel.errors import InputError
from zhrel.reading.decoding import decode
from zhrel.reading.options import ReadOptions

LAYOUTS: dict[str, Reader] = {
    "table": tables.read_table,
    "jsonl": partial(json_lines.read_records, json_lines.plain_pair),
    "deepke": tables.read_table,
    "opennre": partial(json_lines.read_records, json_lines.opennre),
    "doccano": partial(json_lines.read_records, json_lines.doccano),
    "label-studio": label_studio.read_tasks,
    "duie": partial(json_lines.read_records, json_lines.duie),
    "casrel": partial(json_lines.read_records, json_lines.casrel),
    "facts": partial(json_lines.read_records, json_lines.named_facts),
    "corrections": partial(json_lines.read_records, json_lines.corrections),
    "finre": tables.read_finre,
    "sanwen": tables.read_finre,
    "semeval": semeval.read_semeval,
}
LANGUAGES = ("zh", "en")
MAX_BYTES = 2**30
_SHOWN = 10
_SAMPLE = 20
_NOT_TEXT = "a spreadsheet or an archive. Save the sheet as CSV, or unpack the archive."


def recognise(content: str) -> str | None:
    if content.lstrip().startswith(("{", "[")):
        sample = [record for _, record in islice(json_lines.records(content), _SAMPLE) if record]
        if layouts := list(filter(None, map(json_lines.layout_of, sample))):
            # An empty spo_list looks like DuIE's.
            return "casrel" if "casrel" in layouts else layouts[0]
        if any(label_studio.FLATTENED in record for record in sample):
            return "label-studio"
    lines = content.lstrip().split("\n", _SAMPLE)[:_SAMPLE]
    if any(semeval.SENTENCE.fullmatch(line) and "<e1>" in line for line in lines):
        return "semeval"
    if not (table := tables.find_table(content)):
        return None
    return "deepke" if "head_offset" in table[1] else "table"


def language_of(texts: Sequence[str]) -> str:
    return "zh" if 2 * sum(bool(json_lines.CHINESE.search(text)) for text in texts) >= len(texts) else "en"


def read_corpus(
    path: Path,
    *,
    layout: str | None = None,
    language: str | None = None,
    encoding: str | None = None,
    skipped: Callable[[str], None] | None = None,
) -> Corpus:
    """Bad rows stop the reading, unless there is a `skipped` to report each one to."""
    for option, value, known in (("layout", layout, LAYOUTS), ("language", language, LANGUAGES)):
        if value is not None and value not in known:
            raise InputError(f"--{option} is one of {', '.join(known)}, not {value!r}.")
    content = file_content(path, encoding)
    if not (layout := layout or recognise(content)):
        if label_studio.FLATTENED in content.partition("\n")[0]:
            raise InputError(f"{path}: {label_studio.NO_RELATIONS}.")
        raise InputError(
            f"{path}: cannot tell the layout. A table needs a header with sentence, head, tail and relation. "
            f"For another layout, give --layout: {', '.join(LAYOUTS)}."
        )
    try:
        entries = list(LAYOUTS[layout](content))
    except BadRow as error:
        raise InputError(f"{path}: {error}.") from None
    rows, faults, remarks = [], [], dict[str, list[str]]()
    on_line = Counter(entry.line for entry in entries)
    for number, entry in enumerate(entries, 1):
        name = " ".join(entry.id.split())
        row = f"id {name}" if name else f"row {number}"
        try:
            labelled = entry.parse()
        except BadRow as error:
            faults.append(f"{path}, line {entry.line}{f', {row}' if on_line[entry.line] > 1 else ''}: {error}.")
            labelled = Labelled("")
        else:
            for remark in sorted(entry.remarks):
                remarks.setdefault(remark, []).append(row)
        rows.append(CorpusRow(name or str(number), entry.line, labelled))
    texts = [row.content.text for row in rows if row.content.text]
    if faults and not (skipped and texts):
        more = [f"… and {len(faults) - _SHOWN} more."] if len(faults) > _SHOWN else []
        advice = "Correct the file, or give --skip-bad-rows." if texts else f"No row could be read as {layout}."
        raise InputError("\n".join([*faults[:_SHOWN], *more, advice]))
    if not texts:
        raise InputError(f"{path}: the file has no rows.")
    for fault in faults:
        if skipped:
            skipped(fault)
    for remark, about in remarks.items():
        others = f" and {len(about) - _SHOWN} more" if len(about) > _SHOWN else ""
        say(f"{path}, {', '.join(about[:_SHOWN])}{others}: {remark}.")
    return Corpus(path, layout, language or language_of(texts), tuple(rows))


def file_content(path: Path, encoding: str | None) -> str:
    ReadOptions(encoding)  # refuses an unknown encoding
    if path.is_dir() or not path.exists():
        raise InputError(f"{path}: {'a folder, where a labelled file is needed' if path.is_dir() else 'no such file'}.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: larger than {MAX_BYTES >> 30} GB. Train on a sample of it.")
    data = _unzipped(path) if zipfile.is_zipfile(path) else path.read_bytes()
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path}: {_NOT_TEXT}")
    if not (content := decode(data, str(path), encoding).replace("\r\n", "\n").replace("\r", "\n")).strip():
        raise InputError(f"{path}: the file is empty.")
    return content


def _unzipped(path: Path) -> bytes:
    """doccano exports a zip, with a file of JSON lines for the project or for each of its members."""
    try:
        with zipfile.ZipFile(path) as archive:
            files = [f for f in archive.infolist() if f.filename.endswith(".jsonl") and "__MACOSX" not in f.filename]
            if len(files) > 1:
                names = ", ".join(file.filename for file in files[:_SHOWN])
                raise InputError(f"{path}: holds several files of labels ({names}). Unpack it, and give one.")
            if not files or files[0].file_size > MAX_BYTES:
                raise InputError(f"{path}: {_NOT_TEXT}")
            return archive.read(files[0])
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{path}: the archive is damaged or locked ({error}). Export it again.") from None
