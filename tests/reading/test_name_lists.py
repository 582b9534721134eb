import pytest

from zhrel.errors import InputError
from zhrel.reading.aliases import read_aliases
from zhrel.reading.dictionary import read_dictionary


def test_a_dictionary_in_jiebas_format(tmp_path):
    lines = [
        "# 名单",
        "雲河科技 10 nt",
        "林小雨\tnr",
        "",
        "蓝藻素 药品",
        "Edu Trust认证 2000",
        "New York",
        "跑步机 3 n",
    ]
    (tmp_path / "d.txt").write_text("\r\n".join(lines), encoding="gb18030")
    assert read_dictionary(tmp_path / "d.txt") == {
        "云河科技": "机构",
        "林小雨": "人物",
        "蓝藻素": "药品",
        "Edu Trust认证": "",
        "New York": "",
        "跑步机": "",
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.csv", "云河科技,10,nt\n林小雨,人物\n"),
        ("d.csv", '词语,词频,类型\r\n"云河科技",10,机构\r\n林小雨,,nr\r\n,,\r\n'),
        ("d.csv", '术语表\n"序号","类型","名称","备注"\n1,机构,云河科技,已核\n2,nr,林小雨\n'),
        ("d.csv", "sep=,\n云河科技,10.0,nt\n林小雨,1E+05,人物\n"),
        ("d.txt", "词语 词频 词性\n云河科技 10 nt\n林小雨 人物\n"),
        ("d.txt", "云河科技，10，nt\n林小雨， 人物\n"),
        ("d.txt", "雲河科技;nt\n林小雨;人物\n"),
    ],
)
def test_a_dictionary_saved_from_a_spreadsheet(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode("gbk"))
    assert read_dictionary(tmp_path / name) == {"云河科技": "机构", "林小雨": "人物"}


def test_a_comma_in_a_title_is_kept_and_a_line_of_many_words_is_refused(tmp_path):
    (tmp_path / "d.txt").write_text("你好，李焕英 nw\n林小雨 nr", encoding="utf-8")
    assert read_dictionary(tmp_path / "d.txt") == {"你好,李焕英": "作品", "林小雨": "人物"}
    (tmp_path / "d.txt").write_text("张三,李四,王五", encoding="utf-8")
    with pytest.raises(InputError, match="line 1: expected one word"):
        read_dictionary(tmp_path / "d.txt")


@pytest.mark.parametrize(
    "content",
    [
        "华为技术\u200e,华为,Huawei",
        "sep=;\n华为技术;华为;Huawei",
        "公司名单\n序号,名称,别名,备注\n1,华为技术,华为、Huawei,已核\n2,北辰,,已核",
        "简称\t全称\t英文\n华为\t华为技术\tHuawei",
        '"名称","别名"\n华为技术,华为,Huawei',
    ],
)
def test_aliases_saved_from_a_spreadsheet(tmp_path, content):
    (tmp_path / "a.csv").write_text(content, encoding="utf-8")
    main_names = {ruling.other: ruling.name for ruling in read_aliases(tmp_path / "a.csv")}
    assert (main_names["华为"], main_names["Huawei"]) == ("华为技术", "华为技术")
    assert main_names.keys() <= {"华为", "Huawei", "华为、Huawei"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("名称,别名\n,华为", "line 2: these aliases have no main"),
        ("PK\x03\x04", "as CSV"),
        ("decision,other\nsame,华为", "needs the column name"),
        ("华为 ≠ 北辰,已核", "line 1: expected one name on each side"),
        ("甲," * 60_000, "line 1: over"),
    ],
    ids=["nameless", "workbook", "column", "unequal", "endless"],
)
def test_a_list_that_cannot_be_read_says_why(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        list(read_aliases(tmp_path / "a.csv"))
