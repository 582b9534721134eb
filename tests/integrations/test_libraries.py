"""Each on the real package, with the bundled models and no LLM."""

import asyncio

TEXTS = [
    "张伟，1965年3月8日出生，毕业于浙江大学。",
    "张伟，1980年出生，现任云河科技有限公司总经理。",
    "今天下雨。",
    "林小雨曾任云河科技总裁。",
]


def test_langchain_gets_a_graph_document_for_each_document(extractor):
    from langchain_core.documents import Document

    from zhrel.integrations.langchain import ZhrelGraphTransformer

    documents = [Document(text, metadata={"source": "a.txt"}) for text in TEXTS]
    transformer = ZhrelGraphTransformer(extractor=extractor)
    graphs = transformer.convert_to_graph_documents(documents)
    assert [graph.source for graph in graphs] == documents and not graphs[2].nodes
    assert len({node.id for graph in graphs for node in graph.nodes if node.id.startswith("张伟#")}) == 2
    assert {node.properties.get("value") for node in graphs[0].nodes} == {None, "1965-03-08"}
    (post,) = graphs[3].relationships
    assert (post.source.id, post.type, post.target.id) == ("林小雨", "任职于", "云河科技有限公司")
    assert TEXTS[3] in post.properties["evidence"] and "总裁" in post.properties["qualifiers"]
    # Neo4j stores nothing nested.
    assert {type(value) for value in post.properties.values()} <= {str, int, float, bool}
    assert asyncio.run(transformer.aconvert_to_graph_documents(documents)) == graphs


def test_llamaindex_builds_a_property_graph(extractor):
    from llama_index.core import PropertyGraphIndex
    from llama_index.core.schema import TextNode

    from zhrel.integrations.llamaindex import ZhrelExtractor

    chunks = [TextNode(text=text, metadata={"备注": "叶莉是姚明的妻子。"}) for text in TEXTS]
    index = PropertyGraphIndex(chunks, kg_extractors=[ZhrelExtractor(extractor=extractor)], embed_kg_nodes=False)
    store = index.property_graph_store
    posts = store.get_triplets(entity_names=["云河科技有限公司"])
    assert sorted(person.name[:3] for person, _, _ in posts) == ["张伟#", "林小雨"]
    assert {post.properties["triplet_source_id"] for _, post, _ in posts} == {chunks[1].id_, chunks[3].id_}
    people = [node.name for node in store.get() if node.label == "人物"]
    assert len(people) == 3 and "姚明" not in people
