import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from scripts.recipes.ltp.corpora import Annotated
from scripts.recipes.ltp.lexicon import tables
from scripts.recipes.running import start_from
from zhrel.analysis.lexicon import Lexicon
from zhrel.runtime.characters import SPECIAL_TOKENS, Characters

CHARACTERS = Characters([*SPECIAL_TOKENS, *"甲乙丙丁戊"])
WHOLE, WITHOUT = tables(
    [[Annotated("pd", "甲乙丙", [(0, 3)])], [Annotated("news", "戊丁戊", entities=[(1, 3, "Nh")])]], CHARACTERS
)


def covered(table, texts):
    lexicon = Lexicon(4)
    lexicon.table = table
    vectors = lexicon(torch.from_numpy(CHARACTERS.encode(texts)[0]))
    return [set(row[1:].any(-1).nonzero().flatten().tolist()) for row in vectors]


@settings(max_examples=30)
@given(
    st.lists(
        st.lists(st.sampled_from(["甲乙丙", "丁戊", *"甲乙丙丁戊"]), max_size=8).map("".join), min_size=1, max_size=3
    )
)
def test_a_character_hears_of_just_the_known_strings_that_cover_it(texts):
    def search(text):
        places = [(word, start) for word in ("甲乙丙", "丁戊") for start in range(len(text))]
        return {start + i for word, start in places if text.startswith(word, start) for i in range(len(word))}

    assert covered(WHOLE, texts) == [search(text) for text in texts]


def test_a_part_of_the_corpus_does_not_know_its_own_words():
    assert [covered(table, ["甲乙丙丁戊"]) for table in WITHOUT] == [[{3, 4}], [{0, 1, 2}]]


def test_a_layer_with_added_inputs_starts_as_the_earlier_one():
    earlier, wider, inputs = torch.nn.Linear(3, 2), torch.nn.Linear(5, 2), torch.randn(4, 5)
    start_from(wider, earlier.state_dict())
    torch.testing.assert_close(wider(inputs), earlier(inputs[:, :3]))
