"""The application factory, and what holds for every route: who may ask, the headers, and the form of errors."""

from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Blueprint, Flask, Response, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from zhrel import Extractor, drawing

from . import api, limits, page
from .lanes import Lanes
from .problems import in_chinese

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


def create_app(extractor: Extractor | None = None, *, allowed_hosts: Collection[str] = ()) -> Flask:
    """The WSGI application, around `extractor` or the bundled models. Run it in one process, with many threads.

    It answers at any IP address, at `localhost`, and under the names in `allowed_hosts`.
    """
    extractor = extractor or Extractor()
    names = {"localhost", *(name.lower() for name in allowed_hosts)}
    lanes = Lanes()

    app = Flask(__name__)
    app.config.update(
        MAX_CONTENT_LENGTH=limits.MAX_BODY, MAX_FORM_MEMORY_SIZE=limits.MAX_BODY, MAX_FORM_PARTS=limits.MAX_DOCUMENTS
    )
    app.json.ensure_ascii = app.json.sort_keys = False  # type: ignore[attr-defined]
    app.jinja_env.policies["json.dumps_kwargs"] = drawing.JSON_STYLE
    app.register_blueprint(api.routes(extractor, lanes), url_prefix="/api")
    app.register_blueprint(page.routes(extractor, lanes))
    shared = Blueprint("drawing", __name__, static_folder=drawing.STATIC, template_folder=drawing.TEMPLATES)
    app.register_blueprint(shared, url_prefix="/drawing")
    app.before_request(lambda: _refuse_other_sites(names))
    app.after_request(_add_headers)
    app.register_error_handler(HTTPException, _report)
    return app


def _refuse_other_sites(names: Collection[str]) -> None:
    if not _is_ours(request.host, names):
        raise limits.Refusal(
            400,
            "This server does not answer under that host name. Use its address, or start it with --allow-host NAME.",
            "服务不接受这个主机名。请改用 IP 地址访问，或者在启动时加上 --allow-host 主机名。",
        )
    if request.method == "POST" and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        raise limits.Refusal(403, "Pages of other sites may not post here.", "不接受其他网站提交的内容。")


def _is_ours(host: str, names: Collection[str]) -> bool:
    """Another site can point a name of its own at this machine (DNS rebinding), but never a bare address."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name in names or bool(ip_address(name))
    except ValueError:
        return False


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "private, no-cache")
    if response.status_code == 503:
        response.headers["Retry-After"] = "5"
    return response


def _report(error: HTTPException) -> Response:
    if isinstance(error, RequestEntityTooLarge):
        error = limits.body_too_large()
    if request.path.startswith("/api/"):
        response = jsonify(error=error.description)
    else:
        response = make_response(render_template("problem.html", problems=[in_chinese(error)]))
    response.status_code = error.code or 500
    response.headers.extend((name, value) for name, value in error.get_headers() if name != "Content-Type")
    return response
