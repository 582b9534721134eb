"""The models by name. A model's module, and so torch, is imported only when the model is asked for."""

import os
import sys
import traceback
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TypeVar

from zhrel.errors import InputError, ModelError
from zhrel.folder import Kind, loading, read_config
from zhrel.models.base import PairModel, RelationModel
from zhrel.models.task import Task

PLUGINS = "ZHREL_PLUGINS"
"""The environment variable that lists users' model files, separated as in PATH."""

BUILT_IN = {
    "multihead": ("multihead.Multihead", "Liu et al.: a Bi-LSTM over words and trees, pooled by several heads"),
    "cnn": ("cnn.Cnn", "Zeng et al. 2014: a convolution over words and positions, with lexical features"),
    "birnn": ("birnn.Birnn", "Zhang and Wang 2015: a plain bidirectional RNN with max pooling"),
    "att-blstm": ("att_blstm.AttBlstm", "Zhou et al. 2016: a Bi-LSTM pooled by one learned query"),
    "brcnn": ("brcnn.Brcnn", "Cai et al. 2016: recurrent convolutions along the shortest dependency path"),
    "mla-cnn": ("mla_cnn.MlaCnn", "Wang et al. 2016: a convolution with attention to entities and relations"),
    "aggcn": ("aggcn.Aggcn", "Guo et al. 2019: attention-guided graph convolutions over the whole tree"),
    "svm": ("svm.Svm", "Kambhatla 2004, Che et al.: a linear SVM on words, types and the dependency path"),
}

_registered: dict[str, type[PairModel]] = {}
_plugins: set[Path] = set()
Model = TypeVar("Model", bound=type[PairModel])


def register(model: Model) -> Model:
    """A class decorator that adds a user's model under its `name`."""
    name = vars(model).get("name")
    if not name or name in BUILT_IN:
        raise InputError(f'{model.__name__} needs a name that no built-in model has, as in: name = "my-model"')
    _registered[name] = model
    return model


def load_plugin(path: Path) -> None:
    """Runs a user's Python file, which registers its models."""
    path = path.resolve()
    if path in _plugins:
        return
    spec = spec_from_file_location(f"zhrel_plugin_{len(_plugins)}", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise InputError(f"{path}: no such Python file. A plugin is a .py file that registers a model.")
    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = f"{path}, line {lines[-1]}" if lines else path
        raise InputError(f"{place}: the plugin failed ({type(error).__name__}: {error}).") from error
    _plugins.add(path)


def summaries() -> dict[str, str]:
    """Each model's name, with a line about it."""
    for path in filter(None, os.environ.get(PLUGINS, "").split(os.pathsep)):
        load_plugin(Path(path))
    own = {name: (model.__doc__ or "").strip().partition("\n")[0] for name, model in _registered.items()}
    return {name: summary for name, (_, summary) in BUILT_IN.items()} | own


def model_class(name: str) -> type[PairModel]:
    if name in BUILT_IN:
        module, _, attribute = BUILT_IN[name][0].partition(".")
        return getattr(import_module(f"zhrel.models.{module}"), attribute)
    if name not in summaries():
        raise ModelError(
            f"No model is named {name!r}. The models: {', '.join(summaries())}. "
            f"For one of your own, name its file with --plugin or in {PLUGINS}."
        )
    return _registered[name]


def load_model(folder: Path, device: str = "cpu") -> RelationModel:
    config = read_config(folder)
    if config["kind"] == Kind.JOINT:
        from zhrel.joint.reader import SentenceReader

        return SentenceReader.load(folder, device)
    with loading(folder):
        model = model_class(config["model"])
        return model.load(folder, Task.from_dict(config), model.defaults.changed(config["settings"]), device)
