"""Words each error in Chinese, from its kind and its facts."""

from collections.abc import Sequence
from dataclasses import dataclass

from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from zhrel.drawing.wording import place_label
from zhrel.errors import MissingExtraError, ZhrelError
from zhrel.reading.errors import ReadError

from . import limits

OPTIONS = {"encoding": "文件编码", "text_column": "正文列", "id_column": "编号列", "subject_column": "主体列"}
"""The form's options for files."""

_BY_KIND = {
    "empty": "文件里没有文字。",
    "encoding": "按这种编码读不通。请在“更多选项”里换一种文件编码，或者把文件另存为 UTF-8。",
    "binary": "这不是文本文件。如果它的扩展名改过，请改回原来的；如果它是 UTF-16 文本，请在“更多选项”里选择文件编码。",
    "picture": "不支持这种图片格式。请把它另存为 PNG、JPEG 或 PDF。",
    "scanned": "这份 PDF 是扫描件，认不出里面的文字。请重新扫描得清楚一些。",
    "skipped": "没有可以读取的文字。",
    "old-format": "这是旧版的文件格式。请用 Word、Excel 或 WPS 把它另存为 .docx 或 .xlsx。",
    "unsupported": "不支持这种格式。请把它另存为 .docx、.xlsx、PDF 或纯文本。",
    "encrypted": "文件有密码保护。请另存一份没有密码的再试。",
    "damaged": "内容与扩展名不符，或者文件已经损坏。如果扩展名改过，请改回原来的；否则请用原来的程序打开它，另存一份。",
    "record": '格式不对。每条记录应该是 {"text": "……"} 这样的 JSON，请改正后再试。',
    "too-large": "文件展开后太大、扫描页太多，或者嵌套太深。请分成几份再试。",
}
_BY_REASON = {
    "archive": "这是压缩包。请先解压，再选择里面的文件。",
    "recording": "这是音频或视频，而 zhrel 只读文字。请先把它转写成文字稿。",
    "old-word": "这是旧版的 Word 文件。请用 Word 或 WPS 把它另存为 .docx。",
    "old-excel": "这是旧版的 Excel 文件。请用 Excel 或 WPS 把它另存为 .xlsx。",
    "writer": "不支持这种文档格式。请把它另存为 .docx。",
    "sheet": "不支持这种表格格式。请把它另存为 .xlsx。",
    "slides": "这是演示文稿。请在 PowerPoint 或 WPS 里把它导出为 PDF。",
    "web-archive": "这是网页存档。请在浏览器里把它另存为 HTML。",
    "book": "不支持这种电子书格式。请把它转换成 PDF 或纯文本。",
    "locked": "文件有密码保护，或者是改了扩展名的旧版文件。请打开它，去掉密码，另存为 .docx 或 .xlsx。",
    "misnamed": "内容与扩展名不符：它其实是 Word 文件、Excel 文件或压缩包。请改回原来的扩展名，如 .docx 或 .xlsx。",
    "page": "这一页太大，或者已经损坏。请另存一份不含这一页的。",
    "quotes": '引号没有配对。请把含有 " 的单元格整个放进英文双引号，并把里面的 " 写两遍。',
    "cells": "单元格比表头多，多半是正文里有逗号。请给这段正文加上英文双引号。",
    "formula": "有公式没有保存计算结果。请用 Excel 或 WPS 打开，再保存一次。",
    "gave-up": "开头的记录全都读不了，其余的没有再读。",
    "triple": "这不是一条完整的三元组。它要有 subject、relation 和 object，两端各有 name 和 type，请改正后再试。",
    "title": "在表头上方，当作标题略过了。",
    "hidden-rows": "略过了隐藏的行。要读取，请先取消隐藏。",
    "hidden-columns": "略过了隐藏的列。要读取，请先取消隐藏。",
    "hidden-sheets": "略过了隐藏的工作表。要读取，请先取消隐藏。",
    "unclear": "扫描的文字认不清楚。请重新扫描得清楚一些。",
}


@dataclass(frozen=True, slots=True)
class Problem:
    message: str
    option: str = ""
    choices: Sequence[Sequence[str]] = ()
    """Each value for `option` that may mend it, and that value's label."""


def in_chinese(error: HTTPException | ZhrelError, file: str = "") -> Problem:
    if isinstance(error, RequestEntityTooLarge):
        error = limits.body_too_large()
    if isinstance(error, limits.Refusal):
        return Problem(error.chinese)
    if isinstance(error, HTTPException):
        by_status = {404: "没有这个页面。", 500: "zhrel 出了内部错误，详细信息在运行它的终端里。"}
        return Problem(by_status.get(error.code or 500, "看不懂这个请求，请回到首页重试。"))
    if isinstance(error, MissingExtraError):
        return Problem(_about(file, _install(error.extra)))
    if not isinstance(error, ReadError):
        return Problem(_about(file, f"没能完成：{error}"))
    where, reason = f"{file} {place_label(error.facts.get('place', ''))}".strip(), error.facts.get("reason", "")
    if "option" in error.facts:
        return _column(error, where)
    return Problem(
        _about(where, _install("ocr") if reason == "no-ocr" else _BY_REASON.get(reason, _BY_KIND[error.kind]))
    )


def _about(where: str, message: str) -> str:
    return f"{where}：{message}" if where else message


def _install(extra: str) -> str:
    what = "扫描件和图片" if extra == "ocr" else "这种格式"
    return f'{what}需要另外安装组件。请在 zhrel 的目录里运行 pip install ".[{extra}]"，再重新启动它。'


def _column(error: ReadError, where: str) -> Problem:
    option, missing = error.facts["option"].removeprefix("--").replace("-", "_"), error.facts["missing"]
    cause = f"没有叫“{missing}”的列" if missing else "看不出哪一列是正文"
    choices = list(zip(error.facts["choices"], error.columns, strict=True))
    return Problem(_about(where, f"{cause}。请选择{OPTIONS[option]}："), option, choices)
