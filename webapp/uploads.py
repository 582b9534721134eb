"""Reads an uploaded file, and says in Chinese why it cannot be read."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from zhrel.errors import MissingExtraError, ZhrelError
from zhrel.reading.errors import ReadError
from zhrel.reading.files import SUFFIXES, is_notice, read_bytes
from zhrel.reading.options import ReadOptions
from zhrel.records import Document

from .lanes import Lanes
from .limits import MAX_SCANS, check_size

_CAUSES = {
    "empty": "文件里没有文字。",
    "encoding": "认不出文件的编码。请在“更多选项”里选择编码，或者把文件另存为 UTF-8。",
    "binary": "这不是文本文件。",
    "picture": "不支持这种图片格式。请把它另存为 PNG、JPEG 或 PDF。",
    "scanned": "这份 PDF 是扫描件，认不出里面的文字。请重新扫描得清楚一些。",
    "skipped": "没有找到可以读取的文字。",
    "old-format": "这是旧版的文件格式。请用 Word、Excel 或 WPS 把它另存为 .docx 或 .xlsx。",
    "unsupported": f"不支持这种格式。可以读取的有：{' '.join(SUFFIXES)}。",
    "encrypted": "文件有密码保护。请去掉密码后再试。",
    "damaged": "文件已经损坏，或者内容与扩展名不符。请重新保存一份再试。",
    "column": "不知道该读哪一列。请在“更多选项”里填写列名。",
    "record": "文件里有一条记录的格式不对，位置见下面的说明。",
    "too-large": "文件展开后太大、扫描页太多，或者嵌套太深。请分成几份再试。",
}


def read_upload(data: bytes, name: str, options: ReadOptions, lanes: Lanes) -> tuple[list[Document], list[str]]:
    """The file's documents, and a line about each page or row that could not be read."""
    unread: list[ZhrelError] = []

    def report(problem: ZhrelError) -> None:
        unread.append(problem)
        check_size(0, len(unread))

    options = replace(options, most_scans=MAX_SCANS)
    documents = lanes.for_file(len(data)).run(_within_limits(read_bytes(data, name, options, report=report)))
    if not documents:
        raise next((problem for problem in unread if not is_notice(problem)), unread[0])
    return documents, list(map(str, unread))


def _within_limits(documents: Iterable[Document]) -> Iterator[Document]:
    characters = 0
    for count, document in enumerate(documents, 1):
        characters += len(document.text)
        check_size(characters, count)
        yield document


def cause(error: ZhrelError) -> str:
    if isinstance(error, MissingExtraError):
        return "这种格式需要另外安装组件。请按下面的说明安装，或者换一种格式。"
    if not isinstance(error, ReadError):
        return "没能完成，原因见下面的说明。"
    columns = f"表格里的列有：{'、'.join(error.columns)}。" if error.kind == "column" and error.columns else ""
    return f"读不了这个文件：{_CAUSES.get(error.kind, '')}{columns}"
