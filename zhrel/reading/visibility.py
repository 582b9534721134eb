"""Which elements of a web page a reader does not see, or sees as no part of the article."""

import re
from collections.abc import Collection, Mapping

NOT_TEXT = "button|canvas|datalist|del|dialog|iframe|noframes|noscript|r[pt]|s|script|select|strike|style|svg|"
NOT_TEXT += "template|textarea|title|xml"
FURNITURE = "aside|footer|menu|nav"

_NOT_TEXT, _FURNITURE = re.compile(NOT_TEXT), re.compile(FURNITURE)
_FURNITURE_ROLES = {"banner", "complementary", "contentinfo", "menu", "menubar", "navigation", "search"}
_FURNITURE_NAME = re.compile(
    r"(?:(?:main|site|top|page|sub)[-_]?)?(?:nav|navbar|navbox|navigation|menu|sidebar|footer|breadcrumbs?)"
    r"|mw-editsection",
    re.IGNORECASE,
)
_HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all|decoration[^;]{0,40}line-through",
    re.IGNORECASE,
)
# On a container these only close gaps, or wait for an animation.
_HIDING_WORDS = re.compile(r"(?:font-size|opacity)\s*:\s*0(?:p[xt])?\s*(?:;|\Z)", re.IGNORECASE)
_STYLE_SHEET = re.compile(r"<style\b[^<>]*>([^<]*)", re.IGNORECASE)
_RULE = re.compile(r"([^{}]*+)(?:\{([^{}]*+)\}|([{}])|\Z)")
_SELECTOR = re.compile(r"[.#][\w-]+")
_LONGEST_NAMES = 100_000
_NEVER = ("html", "body", "main", "article")


def hidden_by_style_sheets(html: str) -> set[str]:
    """Each `.class` and `#id` that the page's own style sheets hide or strike, and that no other rule might show."""
    hidden: set[str] = set()
    ruled: set[str] = set()
    for sheet in _STYLE_SHEET.finditer(html):
        depth = 0
        for rule in _RULE.finditer(sheet[1]):
            selectors, declarations, brace = rule.groups("")
            selectors = selectors[-_LONGEST_NAMES:]
            depth += (brace == "{") - (brace == "}")
            if not _HIDING.search(declarations):
                ruled.update(_SELECTOR.findall(selectors) if re.search("display|visibility", declarations) else ())
            elif not depth:
                hidden.update(name for part in selectors.split(",") if _SELECTOR.fullmatch(name := part.strip()))
    return hidden - ruled


def _names(attributes: Mapping[str, str]) -> list[str]:
    return [
        f"#{attributes.get('id', '')}",
        *(f".{name}" for name in attributes.get("class", "")[:_LONGEST_NAMES].split()),
    ]


def is_hidden(tag: str, attributes: Mapping[str, str], hidden_names: Collection[str]) -> bool:
    if tag in _NEVER or not attributes:
        return bool(_NOT_TEXT.fullmatch(tag))
    # WeChat hides an article's body until its script has run.
    if attributes.get("id") == "js_content":
        return False
    return bool(
        _NOT_TEXT.fullmatch(tag)
        or attributes.get("hidden", "until-found") != "until-found"
        or _HIDING.search(attributes.get("style", ""))
        or (tag in ("span", "font") and _HIDING_WORDS.search(attributes.get("style", "")))
        or any(name in hidden_names for name in _names(attributes))
    )


def is_furniture(tag: str, attributes: Mapping[str, str]) -> bool:
    if tag in _NEVER or not attributes:
        return bool(_FURNITURE.fullmatch(tag))
    return bool(
        _FURNITURE.fullmatch(tag)
        or attributes.get("role") in _FURNITURE_ROLES
        or any(_FURNITURE_NAME.fullmatch(name, 1) for name in _names(attributes))
    )
