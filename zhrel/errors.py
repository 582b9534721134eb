"""Errors whose message tells the user what to do. The command line prints them without a traceback."""


class ZhrelError(Exception):
    """The base of every error that zhrel raises on purpose."""


class InputError(ZhrelError):
    """A file, a text or an option cannot be used."""


class ModelError(ZhrelError):
    """A model is missing, damaged or of the wrong kind."""


class MissingExtraError(ZhrelError):
    """A feature needs an optional package."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)
        self.extra = extra

    def __str__(self) -> str:
        feature, extra = self.args
        return f'{feature} needs the "{extra}" extra. In a clone of zhrel, run: pip install ".[{extra}]"'
