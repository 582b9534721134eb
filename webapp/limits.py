"""The limits that docs/web.md states, and the error that refuses a request."""

from werkzeug.exceptions import HTTPException

MAX_BODY = 32 * 2**20
MAX_CHARACTERS = 500_000
MAX_DOCUMENTS = 20_000
MAX_SAVED = 20_000
MAX_SCANS = 30
MAX_RECEIVED = 4 * MAX_BODY
"""A body up to this size is received before it is refused, so that the form can give the user's text back."""

SHORT_CHARACTERS = 2_000
SHORT_FILE = 32 * 2**10
SHORT_REQUESTS = 32
LONG_REQUESTS = 8


class Refusal(HTTPException):
    """A refusal in both languages: English for the API, Chinese for the page."""

    def __init__(self, code: int, english: str, chinese: str) -> None:
        super().__init__(english)
        self.code = code
        self.chinese = chinese


def body_too_large() -> Refusal:
    size = f"{MAX_BODY // 2**20} MB"
    return Refusal(
        413,
        f"The request is larger than {size}. Send it in parts, or use `zhrel extract`.",
        f"文件太大：一次最多 {size}。请分成几份再试，或者改用命令行 zhrel extract。",
    )


def check_size(characters: int, documents: int) -> None:
    if characters > MAX_CHARACTERS or documents > MAX_DOCUMENTS:
        raise Refusal(
            413,
            f"A request holds at most {MAX_CHARACTERS:,} characters in {MAX_DOCUMENTS:,} texts. "
            "Send it in parts, or use `zhrel extract`.",
            f"文本太长：一次最多 {MAX_CHARACTERS:,} 个字，表格最多 {MAX_DOCUMENTS:,} 行。"
            "请分成几份再试，或者改用命令行 zhrel extract。",
        )


def check_saved(triples: int) -> None:
    if triples > MAX_SAVED:
        raise Refusal(
            413,
            f"The page opens at most {MAX_SAVED:,} saved triples. Use `zhrel export`.",
            f"三元组太多：一次最多打开 {MAX_SAVED:,} 条。请分成几份再试，或者改用命令行 zhrel export。",
        )
