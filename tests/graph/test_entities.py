"""Which names are one node, and the user's last word on that."""

import csv
import json
from dataclasses import replace

import pytest
from facts import fact, names, written
from hypothesis import given, settings
from hypothesis import strategies as st

import zhrel as api
from zhrel.errors import InputError
from zhrel.graph.keys import stable_id
from zhrel.schema import Role, Schema

FULL = "云河科技有限公司"


def post(body, doc, who="林小雨", kind="机构"):
    return fact(who, "任职于", body, doc=doc, types=("人物", kind))


def short(name, alias, doc, relation="简称", **more):
    return fact(name, relation, alias, doc=doc, **{"types": ("机构", "机构")} | more)


def born(date, doc, who="张伟"):
    return fact(who, "出生日期", date, doc=doc, types=("人物", "日期"))


def founded(name, date, doc, **more):
    return fact(name, "成立日期", date, doc=doc, types=("机构", "日期"), **more)


def nodes(triples, kind="机构", **options):
    found = api.to_networkx(triples, **options).nodes.values()
    return sorted(node["name"] for node in found if node["type"] == kind)


@pytest.mark.parametrize(
    ("full", "other"),
    [
        (FULL, "云河科技"),
        (FULL, "雲河科技公司"),
        ("浙江云河科技集团股份有限公司", "云河科技"),
        ("深圳市云河科技有限公司", "云河科技"),
        ("云河科技集团有限公司", "云河科技集团"),
        ("中共浙江省委", "浙江省委"),
        ("中国共产党杭州市委员会", "杭州市委"),
        ("浙江省杭州市委", "中共杭州市委"),
        ("浙江省杭州市政府", "杭州市人民政府"),
        ("杭州市萧山区委", "萧山区委"),
        ("中国云河股份有限公司", "云河股份"),
    ],
)
def test_a_name_goes_under_its_fuller_form_in_any_document(full, other):
    for docs in ("ab", "aa"):
        ((key, node),) = (
            n for n in api.to_networkx(map(post, (other, full), docs)).nodes.items() if "other_ids" in n[1]
        )
        assert (key, node["names"]) == (stable_id("机构", full), [full, other])
        assert node["other_ids"] == [api.to_rows([post(other, "a")])[0]["object_id"]]
    assert len(nodes(map(post, (other, full), "ab"), merge="exact")) == 2


@pytest.mark.parametrize(
    "bodies",
    [
        (FULL, "云河科技有限公司杭州分公司", "云河科技（上海）有限公司", "云河科技研发部"),
        ("云河科技", "云河科技杭州分公司"),
        ("北京云河科技有限公司", "上海云河科技有限公司", "云河科技"),
        ("云河科技集团有限公司", "云河科技股份有限公司"),
        ("云河科技集团", "云河科技股份有限公司"),
        ("浙江省委", "浙江省委组织部"),
        ("北京师范大学", "师范大学"),
        ("贵州省遵义地区遵义市委", "遵义市委"),
        ("浙江省能源集团有限公司", "能源集团"),
    ],
)
def test_a_part_is_not_its_parent_and_a_name_that_fits_two_is_neither(bodies):
    assert nodes(map(post, bodies, "abcd")) == sorted(bodies)


def test_places_merge_but_a_province_is_not_its_city():
    places = ["北京", "北京市", "浙江杭州", "杭州", "浙江省杭州市", "吉林", "吉林市"]
    assert nodes([post(name, name, kind="地点") for name in places], "地点") == [
        "北京市",
        "吉林",
        "吉林市",
        "浙江省杭州市",
    ]


def test_names_that_a_fact_relates_are_two():
    assert len(nodes([fact("云河科技", "持股", FULL, types=("机构", "机构"))])) == 2


def test_a_declared_alias_merges_everywhere_and_keeps_its_row():
    triples = [post("浙大", "a"), short("浙江大学", "浙大", "b", types=("机构", "其他")), post("浙江大学", "c")]
    assert names(api.to_networkx(triples)) == ["林小雨", "浙江大学"]
    work, alias = api.to_rows(triples)
    assert (work["count"], alias["object"], alias["object_id"]) == (2, "浙大", alias["subject_id"])
    assert alias["id"] == api.to_rows(triples, merge="exact")[1]["id"]


def test_an_alias_of_two_entities_holds_only_where_it_is_declared():
    triples = [
        short("华南理工大学", "华工", "a"),
        short("华中工学院", "华工", "b"),
        *(post("华工", d, d) for d in "abc"),
    ]
    posts = [row["object"] for row in api.to_rows(triples) if row["relation"] == "任职于"]
    assert posts == ["华南理工大学", "华中工学院", "华工"]
    assert not any("other_ids" in node for node in api.to_networkx(triples).nodes.values())


@pytest.mark.parametrize(
    "triple",
    [
        short("云河银行杭州分行", "云河银行", "a"),
        short(FULL, "盖章", "a", said=f"{FULL}（盖章）", score=0.6),
        short(FULL, "林小雨", "a", "别名", types=("机构", "人物")),
    ],
)
def test_an_unlikely_declaration_merges_nothing(triple):
    assert len(api.to_networkx([triple])) == 2


def test_a_word_for_any_company_is_kept_to_its_document():
    triples = [short(FULL, "发行人", "a"), *(post("发行人", doc) for doc in "abc")]
    assert nodes(triples) == [FULL, "发行人", "发行人"]
    assert nodes([post("省水利厅", doc, "王某") for doc in "ab"], "人物") == ["王某", "王某"]
    assert nodes([post(name, doc) for name in ("省水利厅", "市场监管总局") for doc in "ab"]).count("省水利厅") == 2
    assert len(nodes([post(name, doc) for name in ("市场监管总局", "住房和城乡建设部") for doc in "ab"])) == 2


def test_a_local_name_is_completed_from_its_document(extractor):
    texts = [f"林小雨曾任{p}省政府副秘书长、省水利厅厅长。" for p in ("浙江", "江蘇")]
    triples = extractor.extract([*texts, "陈远现任浙江省水利厅副厅长。", "周平，河南省辉县人。周平曾任省水利厅厅长。"])
    ends = [(triple.object.name, triple.object.full_name) for triple in triples if triple.object.name == "省水利厅"]
    assert ends == [("省水利厅", "浙江省水利厅"), ("省水利厅", "江蘇省水利厅"), ("省水利厅", "")]
    assert [name for name in nodes(triples) if "水利" in name] == ["江蘇省水利厅", "浙江省水利厅", "省水利厅"]


def people(triples, **options):
    """The documents of each 张伟."""
    found = {}
    for row in api.to_rows(triples, **options):
        if row["subject"] == "张伟":
            found.setdefault(row["subject_id"], set()).update(said["doc"] for said in row["evidence"])
    return sorted("".join(sorted(docs)) for docs in found.values())


def test_namesakes_part_where_dates_disagree_at_the_precision_given():
    assert people(map(born, ["1965年", "1965年3月8日", "一九六五年三月"], "abc")) == ["abc"]
    assert people(map(born, ["1965年", "1965年3月8日", "1980年"], "abc")) == ["ab", "c"]
    assert people(map(born, ["1965年", "1965年3月8日", "1965年7月"], "abc")) == ["a", "b", "c"]
    assert people(map(born, ["1965年3月8日", "1965年正月初八", "农历1965年2月6日"], "abc")) == ["abc"]
    assert people(map(born, ["1965年", "1980年"], "aa")) == ["a"]
    assert people(map(born, ["1965年", "1980年"], "ab"), merge="exact") == ["ab"]
    assert nodes([founded(FULL, "2003年", "a"), founded("云河科技", "2015年", "b")]) == ["云河科技", FULL]
    assert nodes([founded(FULL, "2003年", "a"), founded(FULL, "2015年", "b")]) == [FULL, FULL]


def test_other_facts_place_an_undated_namesake_and_excuse_a_slip():
    dated = [born("1965年", "a"), born("1980年", "b"), post("浙江大学", "a", "张伟")]
    assert people([*dated, post("浙江大学", "c", "张伟"), post(FULL, "d", "张伟")]) == ["ac", "b", "d"]
    assert people([*dated, *(post(body, doc, "张伟") for body in ("浙江大学", FULL) for doc in "ab")]) == ["ab"]


def test_a_subsidiarys_date_does_not_part_its_parent():
    other = founded(FULL, "2015年", "b", said=f"{FULL}公告\n名称：北辰数据有限公司\n成立日期：2015年。")
    assert nodes([founded(FULL, "2003年", "a"), other]) == [FULL]


def test_an_own_schema_travels_with_its_triples():
    alias = replace(short("阿司匹林", "乙酰水杨酸", "a", "俗称", types=("药物", "药物")), alias=True)
    codes = [replace(fact("张伟", "工号", code, doc=code, types=("人物", "编号")), single=True) for code in "ab"]
    assert nodes([alias], "药物") == ["阿司匹林"] and people(codes) == ["a", "b"]


MIXED = [
    *(post(body, doc) for body, doc in zip([FULL, "云河科技", "省水利厅", "省水利厅", "=北辰"], "abcda", strict=True)),
    *(post(body, body) for body in ("北京星海数据有限公司", "上海星海数据有限公司", "星海数据")),
    short(FULL, "发行人", "a"),
    short("=北辰", "@北", "a"),
    short("浙江大学", "浙大", "e", types=("机构", "其他")),
    *(post("杭州市政府", "a", kind=kind) for kind in ("机构", "地点")),
    post("浙大", "b"),
    *map(born, ["1965年", "1980年", "1981年"], "abb"),
]


@settings(max_examples=25)
@given(st.permutations(sorted({triple.doc for triple in MIXED})))
def test_the_order_of_the_documents_changes_no_byte(order):
    assert written("graphml", sorted(MIXED, key=lambda triple: order.index(triple.doc))) == written("graphml", MIXED)


@pytest.fixture
def listed(zhrel, folder):
    api.save(MIXED, "saved.jsonl")
    zhrel("entities", "saved.jsonl", "-o", "names.csv")
    with open("names.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_list_gives_each_decision_with_its_reason(listed):
    rows = {(row["decision"], row["name"], row["other"], row["document"]): row["reason"] for row in listed}
    assert "legal form" in rows["same", FULL, "云河科技", ""] and "简称" in rows["same", FULL, "发行人", "a"]
    assert "1965" in rows["parted", "张伟", "张伟", ""] and "its document" in rows["parted", "省水利厅", "省水利厅", ""]
    assert "2 entities fit" in rows["likely", "北京星海数据有限公司", "星海数据", ""]
    assert "1981" in rows["conflict", "张伟", "张伟", ""]


def test_the_list_unedited_changes_nothing(listed):
    assert api.to_rows(MIXED, aliases="names.csv") == api.to_rows(MIXED)
    assert "@北" not in nodes(MIXED, aliases="names.csv", merge="exact")


def test_the_list_edited_has_the_last_word(listed):
    changes = {(FULL, "云河科技"): "different", (FULL, "发行人"): "不同", ("张伟", "张伟"): "same"}
    changes |= {("北京星海数据有限公司", "星海数据"): "Same", ("省水利厅", "省水利厅"): "same"}
    with open("names.csv", "w", encoding="gb18030", newline="") as file:
        writer = csv.DictWriter(file, listed[0], delimiter=";")
        writer.writeheader()
        writer.writerows(
            row | {"decision": changes.get((row["name"], row["other"]), row["decision"])} for row in listed
        )
    found = nodes(MIXED, aliases="names.csv")
    assert {"云河科技", "发行人"} <= set(found) and "星海数据" not in found and found.count("省水利厅") == 1
    assert people(MIXED, aliases="names.csv") == ["ab"]


def test_two_names_that_differ_do_not_meet_through_a_third(folder):
    triples = [short("浙江大学", "浙大", "a"), short("浙江大学", "ZJU", "b")]
    (folder / "names.txt").write_text("浙大 != ZJU", encoding="utf-8")
    assert len(nodes(triples)) == 1 and len(nodes(triples, aliases="names.txt")) == 2


def test_a_namesake_can_be_parted_or_renamed_in_one_document(folder):
    triples = [post(FULL, doc, "张伟") for doc in "abcd"]
    lines = "decision,name,other,type,document\ndifferent,张伟,张伟,,a\nsame,张伟（云河）,张伟,人物,b\n"
    (folder / "names.csv").write_text(lines, encoding="utf-8")
    assert people(triples, aliases="names.csv") == ["a", "cd"]


@pytest.mark.parametrize("line", ["smae,甲乙,丙丁", ",甲乙,丙丁", "same,甲乙,", "different,浙大,浙江大学"])
def test_an_unclear_decision_is_named_by_its_line(folder, line):
    (folder / "names.csv").write_text(f"decision,name,other\nsame,浙江大学,浙大\n{line}", encoding="utf-8")
    with pytest.raises(InputError, match="line 3"):
        api.to_rows([], aliases="names.csv")


def test_the_users_main_name_heads_what_merges_with_it():
    triples = [post("云河", "a"), post(FULL, "b")]
    graph = api.to_networkx(triples, aliases={"云河": "云河科技"}, flat=True)
    assert json.loads(graph.nodes[stable_id("机构", "云河科技")]["names"]) == ["云河科技", "云河", FULL]


@pytest.mark.parametrize(
    ("text", "full_name"),
    [
        ("林小雨曾任吉安地区行署秘书长。林小雨现任赣州地委副书记、地区行署专员。", "赣州地区行署"),
        ("林小雨曾任郑州市委常委。林小雨现任河南省新乡市委副书记、市委党校校长。", "河南省新乡市委党校"),
        ("林小雨曾任郑州市委常委、洛阳市委书记。林小雨现任市委党校校长。", ""),
    ],
)
def test_the_sentences_own_division_completes_a_name(extractor, text, full_name):
    assert extractor.extract(text, relations=["任职于"])[-1].object.full_name == full_name


def test_a_triple_carries_what_its_schema_says_beyond_the_bundled_one(extractor, tmp_path):
    usual = extractor.pipeline.schema
    relations = tuple(replace(relation, single=relation.name == "出生地") for relation in usual.relations)
    pipeline = replace(extractor.pipeline, schema=Schema(usual.types, relations, {"地点": Role.OTHER}))
    documents = [api.Document(f"张伟出生于{city}。", doc, doc) for city, doc in (("上海", "a"), ("成都", "b"))]
    api.save([triple for found in pipeline.findings(documents) for triple in found.triples], tmp_path / "a.jsonl")
    triples = api.load(tmp_path / "a.jsonl")
    assert people(triples) == ["a", "b"] and {triple.object.role for triple in triples} == {"other"}
