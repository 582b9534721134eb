"""A LangChain graph transformer that needs no LLM."""

import asyncio
from collections.abc import Sequence
from typing import Any

from zhrel.errors import MissingExtraError
from zhrel.integrations.chunks import ChunkReader, ends

try:
    from langchain_core.documents import Document
    from langchain_neo4j.graphs.graph_document import GraphDocument, Node, Relationship
except ImportError as error:
    raise MissingExtraError("the LangChain transformer", "langchain") from error


class ZhrelGraphTransformer(ChunkReader):
    """Stands where `LLMGraphTransformer` does. Names are merged across the documents of one call."""

    def convert_to_graph_documents(self, documents: Sequence[Document], config: Any = None) -> list[GraphDocument]:
        documents = list(documents)
        found = self.facts((document.page_content, str(document.metadata.get("source", ""))) for document in documents)
        graphs = []
        for document, facts in zip(documents, found, strict=True):
            nodes = {end.key: Node(id=end.key, type=end.type, properties=end.properties) for end in ends(facts)}
            relationships = [
                Relationship(source=nodes[subject.key], target=nodes[obj.key], type=relation, properties=properties)
                for subject, relation, obj, properties in facts
            ]
            graphs.append(GraphDocument(nodes=list(nodes.values()), relationships=relationships, source=document))
        return graphs

    async def aconvert_to_graph_documents(
        self, documents: Sequence[Document], config: Any = None
    ) -> list[GraphDocument]:
        return await asyncio.to_thread(self.convert_to_graph_documents, documents)

    def process_response(self, document: Document, config: Any = None) -> GraphDocument:
        return self.convert_to_graph_documents([document])[0]
