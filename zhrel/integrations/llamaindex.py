"""An extractor for LlamaIndex's `PropertyGraphIndex` that needs no LLM."""

import asyncio
from collections.abc import Sequence
from typing import Any

from zhrel.errors import MissingExtraError
from zhrel.integrations.chunks import ChunkReader, ends

try:
    from llama_index.core.bridge.pydantic import PrivateAttr
    from llama_index.core.graph_stores.types import KG_NODES_KEY, KG_RELATIONS_KEY, EntityNode, Relation
    from llama_index.core.schema import BaseNode, MetadataMode, TransformComponent
except ImportError as error:
    raise MissingExtraError("the LlamaIndex extractor", "llamaindex") from error


class ZhrelExtractor(TransformComponent):
    """Takes the options of `ChunkReader`. Names are merged across the chunks of one call."""

    options: str = ""
    """An ingestion pipeline's cache tells two extractors apart by their fields."""
    _reader: ChunkReader = PrivateAttr()

    def __init__(self, **options: Any) -> None:
        super().__init__()
        self._reader = ChunkReader(**options)
        self.options = repr(self._reader)

    @classmethod
    def class_name(cls) -> str:
        return "ZhrelExtractor"

    def __call__(self, nodes: Sequence[BaseNode], **kwargs: Any) -> Sequence[BaseNode]:
        chunks = ((node.get_content(MetadataMode.NONE), str(node.metadata.get("file_path", ""))) for node in nodes)
        for node, facts in zip(nodes, self._reader.facts(chunks), strict=True):
            # Copies, as the index writes its chunk's id in each.
            entities = {e.key: EntityNode(name=e.key, label=e.type, properties=dict(e.properties)) for e in ends(facts)}
            relations = [
                Relation(
                    label=relation,
                    source_id=entities[subject.key].id,
                    target_id=entities[obj.key].id,
                    properties=dict(properties),
                )
                for subject, relation, obj, properties in facts
            ]
            node.metadata[KG_NODES_KEY] = [*node.metadata.get(KG_NODES_KEY, ()), *entities.values()]
            node.metadata[KG_RELATIONS_KEY] = [*node.metadata.get(KG_RELATIONS_KEY, ()), *relations]
        return nodes

    async def acall(self, nodes: Sequence[BaseNode], **kwargs: Any) -> Sequence[BaseNode]:
        return await asyncio.to_thread(self, nodes)
