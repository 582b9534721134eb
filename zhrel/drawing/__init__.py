"""The highlighted text, the table and the graph, as the web page and the offline HTML file both show them."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
TEMPLATES = Path(__file__).parent / "templates"
_OWN_SCRIPTS = ("common", "wording", "entities", "filters", "text", "table", "layout", "growth", "graph", "findings")
SCRIPTS = ("vendor/cytoscape.min.js", *(f"{name}.js" for name in _OWN_SCRIPTS))
JSON_STYLE = {"ensure_ascii": False, "separators": (",", ":")}
"""Of the data inside a page. Jinja would also sort the keys, and with them a triple's qualifiers."""
