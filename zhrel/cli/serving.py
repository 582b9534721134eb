"""`zhrel serve`."""

from ipaddress import ip_address
from typing import Annotated

import typer

from zhrel.cli.options import Device, Dictionary, Ltp, Model, Segmenter

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port. 0 picks a free one.")] = 8000,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another host name to answer under. May be repeated.")
    ] = None,
    browser: Annotated[bool, typer.Option("--browser", help="Open the page in the default browser.")] = False,
    model: Model = None,
    ltp: Ltp = None,
    dictionary: Dictionary = None,
    segmenter: Segmenter = "ltp",
    device: Device = "cpu",
) -> None:
    """Serve the web page and the JSON API."""
    import socket

    from zhrel_webapp import create_app
    from zhrel_webapp.server import listen, make_server

    from zhrel import Extractor

    # Listening comes first, so that a port in use is reported before the models load.
    with listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        address = ip_address(bound)
        names = [host, *(allow_host or ()), *(() if address.is_loopback else [socket.gethostname()])]
        extractor = Extractor(model, ltp=ltp, dictionary=dictionary, segmenter=segmenter, device=device)
        server = make_server(create_app(extractor, allowed_hosts=names), listener)
        if not address.is_loopback:
            typer.echo(
                f"Warning: zhrel has no log-in. Anyone who can reach {bound}, port {port}, can use it.", err=True
            )
        if address.is_unspecified:
            bound = "::1" if address.version == 6 else "127.0.0.1"
        url = f"http://[{bound}]:{port}/" if address.version == 6 else f"http://{bound}:{port}/"
        typer.echo(f"Serving on {url} (Ctrl+C stops it)", err=True)
        if browser:
            typer.launch(url)
        server.run()
