"""Teaches a bundled model many schemas at once, as a start for users' own. It resumes after an interruption."""

import json
import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch

from scripts.recipes.characters import frequent_characters
from scripts.recipes.extractor.labels import LABELS, SCHEMA
from scripts.recipes.extractor.mixture import mixture, sources
from scripts.recipes.extractor.start import bundled_at
from scripts.recipes.running import Run, optimiser, start_from
from zhrel.analysis.analyser import Analyser
from zhrel.datasets.json_lines import duie
from zhrel.datasets.labelled import Labelled, schema_of, sentences_of
from zhrel.datasets.mentions import with_repeats
from zhrel.folder import VOCABULARY, read_config
from zhrel.joint.labels import Labels
from zhrel.joint.network import SentenceNetwork
from zhrel.joint.storage import Tokens, load_network, new_network
from zhrel.records import BETWEEN_SENTENCES
from zhrel.schema import Schema
from zhrel.training.joint.batches import Batch
from zhrel.training.joint.named import ANY, name_outputs, whole
from zhrel.training.joint.start import save_start
from zhrel.training.joint.student import Student
from zhrel.training.joint.variety import Variety
from zhrel.training.loop import Course

_REACH = 4


def written_schemas(most: int | None) -> dict[str, list[Labelled]]:
    """Each schema's windows, which say nothing of another schema's relations."""
    rows: dict[str, list[Labelled]] = defaultdict(list)
    for record in map(json.loads, (LABELS / "written_schemas.jsonl").read_bytes().splitlines()[:most]):
        rows[record["schema"]] += map(with_repeats, sentences_of(duie(record), reach=_REACH))
    known = {name: frozenset(fact.relation for row in own for fact in row.facts) for name, own in rows.items()}
    return {name: [replace(row, relations=known[name]) for row in own] for name, own in rows.items()}


def _network(folder: Path, schema: Schema, characters: list[str]) -> tuple[SentenceNetwork, Tokens]:
    """The bundled one, whose labels keep their weights under their whole names."""
    config, known = read_config(folder), json.loads((folder / VOCABULARY).read_bytes())
    earlier, old = load_network(folder, config, known), Labels(Schema.from_dict(config["schema"]))
    tokens = known | {"characters": list(dict.fromkeys([*known["characters"], *characters, BETWEEN_SENTENCES]))}
    source = earlier.encoder.pretrained.source if earlier.encoder.pretrained else None
    network = new_network(schema, tokens, earlier.sizes, source)
    layers = name_outputs(network, Labels(schema), forgetful=True)
    start_from(network, {name: weight for name, weight in earlier.state_dict().items() if "pointers" not in name})
    with torch.no_grad():
        stop, between = (tokens["characters"].index(mark) for mark in (";", BETWEEN_SENTENCES))
        network.encoder.characters.weight[between] = network.encoder.characters.weight[stop]
        outputs, kinds = (torch.cat([one.weight, one.bias[:, None]], 1) for one in (earlier.output, earlier.kinds))
    usual = outputs[: len(old.relations)].mean(0)
    layers["output"].take({ANY: usual} | {whole(name): outputs[row] - usual for name, row in old.relations.items()})
    layers["kinds"].take({"refers": kinds[-1]} | {whole(name): kinds[row] for name, row in old.types.items()})
    return network, tokens


def main() -> None:
    run, analyser = Run(__doc__), Analyser()
    (stage,) = run.config["stages"]
    schemas = written_schemas(stage.get("first_rows", {}).get("written_schemas"))
    usual = [
        replace(row, facts=tuple(replace(fact, qualifiers=None) for fact in row.facts), relations=known)
        for row in mixture(run, stage, random.Random(run.config["seed"]))[0]
        for known in [frozenset(SCHEMA.by_name) if row.relations is None else row.relations]
    ]
    written = [row for rows in schemas.values() for row in rows]
    schema = schema_of(written + usual)
    network, tokens = _network(
        bundled_at(run.config, run.work), schema, frequent_characters(row.text for row in written)
    )
    student = Student(network, schema, tokens, analyser, run.device)
    varieties = [Variety(rows, stage["swaps"], stage["joins"]) for rows in schemas.values()]

    def batches(epoch: int, chance: random.Random) -> list[Callable[[], Batch]]:
        rows = [row for variety in varieties for row in variety.varied(chance)]
        rows += usual[epoch :: stage["epochs"]]
        return student.batches(rows, analyser.analyse([row.text for row in rows]), stage["batch"], chance)

    course = Course(network, optimiser(network, stage), batches, student.loss)
    run.train(course, ((row.text, row.mentions, row.facts) for row in written + usual))
    save_start(network, tokens, run.folder)
    run.finish(sources(run.corpora))


if __name__ == "__main__":
    main()
