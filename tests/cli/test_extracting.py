"""`zhrel extract` and `zhrel analyze` as users run them, on the bundled models."""

import csv
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parents[2] / "corpora" / "samples" / "sample.txt"
TEXT, FACT = "叶莉是姚明的妻子。", "叶莉-配偶-姚明"
ZHREL = [sys.executable, "-m", "zhrel"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(TEXT, encoding="utf-8")


def zhrel(*arguments, status=0, input=""):
    done = subprocess.run([*ZHREL, *arguments], input=input, capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_sample_gives_its_facts():
    lines = zhrel("extract", SAMPLE).stdout.splitlines()
    assert lines[0] == FACT
    assert {"红高粱-导演-张艺谋", "围城-作者-钱锺书"} <= set(lines)


def test_standard_input_takes_text_or_json_lines():
    (plain,) = records(zhrel("extract", "--format", "jsonl", input=TEXT))
    (record,) = records(zhrel("extract", "-", "--format", "jsonl", input=json.dumps({"id": 7, "text": TEXT})))
    assert (plain["source"], plain["doc"], record["doc"]) == ("-", "-", "7")
    assert plain["evidence"] == record["evidence"] == {"text": TEXT, "start": 0, "end": 9}


def test_a_terminal_gets_a_table_with_the_evidence():
    Path("a.txt").write_text("[red]\x1b[2J" + TEXT, encoding="utf-8")
    screen, terminal = pty.openpty()
    subprocess.run([*ZHREL, "extract", "a.txt"], stdout=terminal, check=True, env={**os.environ, "COLUMNS": "120"})
    shown = os.read(screen, 10_000).decode()
    os.close(screen), os.close(terminal)
    assert FACT in shown and TEXT in shown and "[red]" in shown and "\x1b[2J" not in shown


def test_a_folder_becomes_one_graph_and_its_bad_file_is_named():
    os.mkdir("资料 夹")
    Path("资料 夹/一.HTML").write_bytes("<p>葉莉是姚明的妻子。".encode("big5"))
    Path("资料 夹/三.csv").write_text(f"名单\n姓名;事迹\n叶莉;{TEXT}\n", encoding="gbk")
    Path("资料 夹/坏.pdf").write_bytes(b"%PDF-1.4 cut short")
    done = zhrel("extract", "资料 夹", "--text-column", "事迹", "-o", "图.csv", status=3)
    assert "坏.pdf: damaged" in done.stderr and not done.stdout
    (row,) = csv.DictReader(Path("图.csv").read_text(encoding="utf-8-sig").splitlines(keepends=True))
    assert (row["subject"], row["count"]) == ("葉莉", "2") and "三.csv, row 3" in row["sources"]
    assert sorted(os.listdir()) == ["a.txt", "图.csv", "资料 夹"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone.txt", "a.txt"], "gone.txt: no such file"),
        (["empty.txt"], "empty.txt: the file is empty"),
        (["out.jsonl"], "would overwrite the input"),
        (["link.txt"], "would overwrite the input"),
        (["."], "would overwrite a file in the input folder"),
        (["a.txt", "--dictionary", "out.jsonl"], "would overwrite the input"),
        (["a.txt", "--model", "nowhere"], "nowhere"),
        (["a.txt", "--relations", "没有这个"], "没有这个"),
        (["a.txt", "--format", "yaml"], "choose from"),
        (["a.txt", "--threshold", "nan"], "from 0 to 1"),
        (["a.txt", "--workers", "0"], "--workers"),
    ],
)
def test_a_failed_run_says_why_and_leaves_the_earlier_output(arguments, message):
    Path("out.jsonl").write_text("earlier")
    Path("empty.txt").touch()
    Path("link.txt").symlink_to("out.jsonl")
    assert message in zhrel("extract", *arguments, "-o", "out.jsonl", "--force", status=1).stderr
    assert Path("out.jsonl").read_text() == "earlier" and len(os.listdir()) == 4


def test_part_of_a_file_does_not_replace_an_earlier_output():
    Path("b.jsonl").write_text(json.dumps({"text": TEXT}) + "\n{cut short")
    Path("out.txt").write_text("earlier")
    assert "b.jsonl, line 2" in zhrel("extract", "b.jsonl", "-o", "out.txt", "--force", status=3).stderr
    assert Path("out.txt").read_text() == "earlier"
    assert Path("out.incomplete.txt").read_text(encoding="utf-8") == FACT + "\n"


def test_results_come_before_the_input_ends_and_a_closed_pipe_is_quiet():
    endless = f"import sys\nwhile True: sys.stdout.buffer.write({(TEXT + chr(10)).encode()!r} * 1000)"
    with subprocess.Popen([sys.executable, "-c", endless], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as source:
        pipes = {"stdin": source.stdout, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([*ZHREL, "extract", "--quiet"], **pipes) as process:
            assert process.stdout.readline().decode() == FACT + "\n"
            process.stdout.close()
            assert process.stderr.read() == b""
        assert process.returncode == 0


def test_relations_keeps_only_those_named():
    lines = zhrel("extract", SAMPLE, "--relations", "配偶，导演").stdout.splitlines()
    assert {line.split("-")[1] for line in lines} == {"配偶", "导演"}


def test_analyze_gives_exact_offsets_in_both_formats():
    text = "　😀𠮷野家的ＣＥＯ是 Mary Smith。\r\n葉莉是姚明的妻子。"
    Path("a.txt").write_bytes(text.encode())
    sentences = records(zhrel("analyze", "a.txt"))
    assert all(
        text[item["start"] : item["end"]] == item["text"] for s in sentences for item in s["words"] + s["entities"]
    )
    assert [word["text"] for word in sentences[1]["words"]] == ["葉莉", "是", "姚明", "的", "妻子", "。"]
    assert [(entity["text"], entity["type"]) for entity in sentences[1]["entities"]] == [("葉莉", "Nh"), ("姚明", "Nh")]
    block = zhrel("analyze", "a.txt", "--format", "conllu").stdout.split("\n\n")[1]
    rows = [line.split("\t") for line in block.splitlines() if not line.startswith("#")]
    assert {len(row) for row in rows} == {10}
    assert [(r[1], r[4], int(r[6]), r[7]) for r in rows] == [
        (word["text"], word["pos"], word["head"], word["deprel"]) for word in sentences[1]["words"]
    ]


def test_a_dictionary_word_stays_whole_and_becomes_an_entity():
    Path("a.txt").write_text("我们都是好人公司收购了云河科技。", encoding="utf-8")
    Path("terms.txt").write_text("我们都是好人公司 nt\n云河科技 品牌\n", encoding="utf-8")
    (triple,) = records(zhrel("extract", "a.txt", "--open", "--dictionary", "terms.txt", "--format", "jsonl"))
    assert (triple["subject"]["name"], triple["subject"]["type"]) == ("我们都是好人公司", "机构")
    assert (triple["object"]["name"], triple["object"]["type"]) == ("云河科技", "品牌")


def test_a_file_with_no_chinese_gets_a_notice():
    Path("b.txt").write_text("It rains.")
    done = zhrel("extract", "b.txt", "a.txt")
    assert done.stdout == FACT + "\n" and "b.txt has no Chinese" in done.stderr and "a.txt has" not in done.stderr


def test_extraction_opens_no_connection_and_leaves_nothing_at_home(tmp_path):
    (home := tmp_path / "home").mkdir()
    # Every process of the job loads this. It sees Python's sockets; ONNX Runtime's queue would show at home.
    Path("sitecustomize.py").write_text(
        "import sys\n"
        "def hook(event, details):\n"
        "    if event in ('socket.connect', 'socket.getaddrinfo', 'socket.sendto'):\n"
        "        open('connected', 'w').close()\n"
        "        raise OSError(event)\n"
        "sys.addaudithook(hook)\n"
    )
    env = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_", "CI"))}
    env |= {"HOME": str(home), "PYTHONPATH": os.pathsep.join(filter(None, (str(tmp_path), env.get("PYTHONPATH"))))}
    for workers in ("1", "2"):
        done = subprocess.run([*ZHREL, "extract", "a.txt", "--workers", workers], env=env, capture_output=True)
        assert done.stdout.decode() == FACT + "\n", done.stderr
    assert not os.listdir(home) and not Path("connected").exists()
