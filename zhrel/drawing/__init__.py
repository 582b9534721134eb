"""The highlighted text, the table and the graph, as the web page and the offline HTML file both show them."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
TEMPLATES = Path(__file__).parent / "templates"
SCRIPTS = ("vendor/cytoscape.min.js", "layout.js", "graph.js", "findings.js")
