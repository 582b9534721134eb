from dataclasses import asdict

import pytest

from scripts.experiments.jobs import GROUPS
from scripts.experiments.training import BASE
from zhrel.models.registry import model_class

# docs/models.md gives the reason for each.
APART = {"multihead": {"markers", "entities", "hidden_size", "learning_rate"}}


@pytest.mark.parametrize("job", [job for job in GROUPS["semeval"] if not job.seed], ids=lambda job: job.name)
def test_a_models_defaults_are_its_best_setting(job):
    defaults = model_class(job.model).defaults
    best = asdict(defaults.changed(BASE[job.model] | job.settings))
    differing = {name for name, value in asdict(defaults).items() if best[name] != value}
    assert differing - {"epochs", "word_size"} == APART.get(job.model, set())
