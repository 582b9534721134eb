"""Writes the 8-bit ONNX graphs of the bundled models beside their weights. Needs the `onnx` package."""

import argparse
import json
from pathlib import Path

from zhrel.analysis.network import Stages
from zhrel.analysis.package import load_ltp
from zhrel.models.folder import read_config
from zhrel.runtime.export import export_stages
from zhrel.sentence.reader import VOCABULARY
from zhrel.sentence.storage import load_network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="as build_ltp.py or build_extractor.py wrote them")
    for folder in parser.parse_args().folders:
        if (folder / VOCABULARY).exists():
            network = load_network(folder, read_config(folder), json.loads((folder / VOCABULARY).read_bytes()))
            export_stages(network, network.examples(), folder)
        else:
            stages = Stages(load_ltp(folder).model)
            export_stages(stages, stages.examples(), folder)


if __name__ == "__main__":
    main()
