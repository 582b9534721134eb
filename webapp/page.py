"""The page's routes. With scripts on, the browser sends its work along; with them off, the server keeps it by a key."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from flask import Blueprint, Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from zhrel import Extractor, drawing
from zhrel.drawing.view import build_view, entity_table
from zhrel.errors import ZhrelError
from zhrel.reading.files import SUFFIXES
from zhrel.reading.given import has_chinese
from zhrel.writing.formats import FORMATS

from . import downloads, limits, why
from .form import ENCODINGS, has_files, options_in_use, posted_form, run
from .lanes import Lanes
from .problems import in_chinese
from .results import Results
from .samples import SAMPLES
from .work import Work, posted_work


def routes(extractor: Extractor, lanes: Lanes) -> Blueprint:
    page, pipeline = Blueprint("page", __name__), extractor.pipeline
    results = Results()
    under_way: dict[str, dict[str, Any]] = {}
    settings = {
        "scripts": drawing.SCRIPTS,
        "samples": SAMPLES,
        "suffixes": SUFFIXES,
        "encodings": ENCODINGS,
        "downloads": [(name, label, FORMATS[name].suffix) for name, label in downloads.DOWNLOADS.items()],
        "relations": extractor.relations,
        "default_threshold": extractor.threshold,
        "max_body": limits.MAX_BODY,
        "too_large": limits.body_too_large().chinese,
    }

    def show(form: Mapping[str, str], **outcome: Any) -> bytes:
        return render_template("page.html", form=form, **settings, **outcome).encode(errors="replace")

    def show_work(form: Mapping[str, str], work: Work, key: str | None = None, **outcome: Any) -> bytes:
        correctable = not key and {
            "documents": [found.for_corrections() for found in work.documents],
            "open": work.open,
            "problems": [asdict(problem) for problem in work.problems],
            "schema": pipeline.schema.to_dict(),
        }
        chinese = any(has_chinese(found.document.text) for found in work.documents)
        view = build_view(work.documents, work.identity)
        return show(form, work=work, view=view, key=key, correctable=correctable, chinese=chinese, **outcome)

    @page.get("/")
    def blank() -> ResponseReturnValue:
        return show({})

    @page.post("/")
    def extract() -> ResponseReturnValue:
        form: dict[str, str] = {}
        # Only a script names its job.
        job = request.args.get("job", "")
        try:
            form = posted_form()
            work = run(
                form, pipeline, lanes, lambda text, share: under_way.update({job: {"text": text, "share": share}})
            )
        except (HTTPException, ZhrelError) as error:
            return show(form, problems=[in_chinese(error)]), getattr(error, "code", 400)
        finally:
            under_way.pop(job, None)
        options = options_in_use(form) if has_files(form) else []
        if not work.documents:
            return show(form, problems=work.problems, options=options), 400
        return show_work(form, work, None if job else results.keep(work), options=options)

    @page.get("/progress/<job>")
    def progress(job: str) -> dict[str, Any]:
        return under_way.get(job, {})

    @page.post("/draw")
    def draw() -> ResponseReturnValue:
        return show_work({}, posted_work())

    @page.post("/entities")
    def entities() -> dict[str, Any]:
        work = posted_work()
        return lanes.for_file(request.content_length or 0).call(lambda: entity_table(work.documents, work.identity))

    @page.post("/why", defaults={"key": None, "row": 0})
    @page.get("/results/<key>/why/<int:row>")
    def explain(key: str | None, row: int) -> ResponseReturnValue:
        work = results.get(key) if key else posted_work()
        facts = [(found, triple) for found in work.documents for triple in found.triples]
        found, triple = facts[row] if row < len(facts) else abort(404)
        return render_template("why.html", **lanes.short.call(lambda: why.account(pipeline, found, triple)))

    @page.post("/download/<name>", defaults={"key": None})
    @page.get("/results/<key>/download/<name>")
    def download(key: str | None, name: str) -> Response:
        work = results.get(key) if key else posted_work()
        lane = lanes.for_file(sum(len(found.document.text) for found in work.documents))
        return downloads.send(name, *lane.call(lambda: downloads.make(name, work)))

    @page.post("/clear")
    def clear() -> ResponseReturnValue:
        results.forget(request.args.get("key", ""))
        return redirect(url_for("page.blank"), 303)

    @page.errorhandler(ZhrelError)
    def failed(error: ZhrelError) -> tuple[str, int]:
        return render_template("problem.html", problems=[in_chinese(error)]), 400

    return page
