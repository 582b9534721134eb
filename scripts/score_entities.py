"""Scores the graph's merges and splits on a sample of the raw corpora, against the labels in `corpora/labels`."""

import argparse
import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import zhrel
from zhrel.graph import review
from zhrel.graph.identity import Identity
from zhrel.graph.keys import name_key, stable_id
from zhrel.graph.resolution import Resolution
from zhrel.graph.uses import Use
from zhrel.records import Document
from zhrel.schema import Role
from zhrel.triples import Triple

LABELS = Path(__file__).parents[1] / "corpora" / "labels" / "entities.json"
SHARES = {"news": (6, 4), "filings": (24, 16), "resumes": (24, 16)}
"""The per cent of each corpus to develop the rules on, and to score them on."""
MERGES, SPLITS, DOCUMENTS = 300, 100, 100
ISSUERS = {
    "annual_002099_2019.html": "海翔药业",
    "annual_603339_2019.pdf": "四方科技|四方冷链装备",
    "prospectus_11463b65.pdf": "国电电力(?:发展)?",
}
"""The heart of each one's names, former ones too."""


class Pair(NamedTuple):
    first: Use
    second: Use
    kind: str

    @property
    def id(self) -> str:
        return stable_id(*sorted(map(use_id, self[:2])))[:10]


def use_id(use: Use) -> str:
    """A name that means something only in its document is a different name in each."""
    completion = use.head.name.key if use.name.local else ""
    return stable_id(use.name.key, *((use.text.identity[1], completion) if use.name.local else ()))[:10]


def _per_cent(key: str) -> int:
    return int(hashlib.sha256(key.encode()).hexdigest(), 16) % 100


def sample(corpora: Path, part: str) -> Iterator[Document]:
    """A prospectus is wholly in one part. Namesakes are few, so the first sentences of all their careers are scored."""
    for corpus, (dev, test) in SHARES.items():
        rows = [json.loads(line) for line in (corpora / "raw" / f"{corpus}.jsonl").read_bytes().splitlines()]
        people = [re.split(r"\W", row["text"], maxsplit=1)[0] if corpus == "resumes" else "" for row in rows]
        bearers = Counter(filter(None, people))
        for row, person in zip(rows, people, strict=True):
            at = _per_cent(row["id"].rpartition("-")[0] if corpus == "filings" else row["id"])
            own = "dev" if at < dev else "test" if at < dev + test else ""
            text, namesake = row["text"], bearers[person] > 1
            if part == ("test" if namesake else own):
                yield Document(text.partition("。")[0] if namesake else text, f"{corpus}.jsonl", row["id"])


def _drawn(pairs: Iterable[Pair], count: int) -> list[Pair]:
    distinct = {pair.id: pair for pair in pairs}
    return [distinct[key] for key in sorted(distinct)[:count]]


def merges(resolution: Resolution) -> list[Pair]:
    decisions = [*review.merges(resolution), *review.completions(resolution)]
    return _drawn((Pair(d.upper, d.lower, re.split(", in ", d.reason)[0]) for d in decisions), MERGES)


def splits(resolution: Resolution) -> list[Pair]:
    """For each name that several nodes bear, two of them; two that have a value, where values part them."""
    pairs = []
    for name in resolution.names.values():
        nodes = [uses[0] for head, uses in review.by_head(name).items() if resolution.marks.get(head) != ()]
        if len(nodes) > 1:
            first, second = sorted(nodes, key=lambda use: stable_id(name.key, *use.text.identity))[:2]
            kind = "namesakes" if first.head in resolution.marks else "short names that two entities claim"
            pairs.append(Pair(first, second, "local names" if name.local else kind))
    return _drawn(pairs, SPLITS)


def few_documents(triples: list[Triple]) -> Resolution:
    """As many of each corpus, as a graph of their own."""
    docs = defaultdict(set)
    for triple in triples:
        docs[triple.source].add(triple.doc)
    in_turn = zip(*(sorted(own, key=stable_id) for _, own in sorted(docs.items())), strict=False)
    chosen = set([doc for round in in_turn for doc in round][:DOCUMENTS])
    return Identity().among(triple for triple in triples if triple.doc in chosen).resolution


def named_uses(resolution: Resolution) -> dict[str, Use]:
    return {use_id(use): use for name in resolution.names.values() if name.role is not Role.VALUE for use in name.uses}


def precision(title: str, pairs: list[Pair], labels: dict[str, list[str]]) -> None:
    verdicts = {key: verdict for verdict, keys in labels.items() for key in keys}
    for kind in (title, *sorted({pair.kind for pair in pairs})):
        count = Counter(verdicts.get(pair.id, "unlabelled") for pair in pairs if kind in (title, pair.kind))
        right, wrong, indent = count["right"], count["wrong"], "" if kind == title else "  "
        print(f"{indent}{kind}: {right} of {right + wrong} right, {count['unlabelled']} unlabelled")


def recall(resolution: Resolution, entities: list[list[str]]) -> None:
    uses = named_uses(resolution)
    found = [[uses[key] for key in entity if key in uses] for entity in entities]
    pairs = [(a, b) for own in found for a, b in combinations(own, 2) if a.name.key != b.name.key]
    for title, own in (
        ("pairs", pairs),
        ("  of them, with no local name", [p for p in pairs if not any(u.name.local for u in p)]),
    ):
        print(f"{title}: {sum(a.head is b.head for a, b in own)} of {len(own)} merged")
    print(f"  labelled names that are no longer found: {sum(map(len, entities)) - sum(map(len, found))}")


def issuers(corpora: Path) -> None:
    """Lists every node whose names hold the heart of the issuer's, or a word for the company itself."""
    for file, issuer in ISSUERS.items():
        heart = re.compile(f"(?:浙江|南通)?(?:{issuer})(?:集团)?(?:股份)?(?:有限)?(?:公司)?|本?公司|发行人")
        nodes = zhrel.to_networkx(zhrel.extract(corpora / "files" / file)).nodes.values()
        print(file, [node["names"] for node in nodes if any(heart.fullmatch(name_key(n)) for n in node["names"])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("triples", type=Path, help="where the sample's triples are kept; extracted if it is not there")
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--issuers", action="store_true", help="also show the nodes of the issuers of `files`")
    options = parser.parse_args()
    if not options.triples.exists():
        zhrel.save(zhrel.extract(sample(options.corpora, options.part)), options.triples, format="jsonl")
    triples, labels = zhrel.load(options.triples), json.loads(LABELS.read_bytes())
    resolution = Identity().among(triples).resolution
    precision("merges", merges(resolution), labels["merges"])
    precision("splits", splits(resolution), labels["splits"])
    recall(few_documents(triples), labels["entities"])
    if options.issuers:
        issuers(options.corpora)


if __name__ == "__main__":
    main()
