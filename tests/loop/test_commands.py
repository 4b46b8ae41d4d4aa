"""The commands, as a person types them."""

import csv
import json
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import pytest

from emenda_treebank.reader import read_conllu_file, read_conllu_text
from installations import COMMAND, Process, environment, run, until
from samples import ANSWERS, AWKWARD, EXAMPLES, answers_to, bare, changed, conllu, file_of

QUICK = ["--set", "training.epochs=1", "--set", "training.min_steps=20"]
BAD = conllu("# sent_id = a\n1 a a X _ _ 0 root\n2 b b X _ _ 9 dep")


def write(path, sentences):
    path.write_bytes(file_of(sentences)[1])
    return path


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "shop.emenda"
    lexicon = ["--lexicon", EXAMPLES / "lexicon.csv"]
    run("train", EXAMPLES / "answers.conllu", "--out", path, *lexicon, "--set", "epochs=5")
    return path


def test_a_trained_model_parses_from_the_forms_alone(model, tmp_path):
    gold = EXAMPLES / "gold.conllu"
    parsed = run("parse", model, gold).stdout
    from_forms = run("parse", model, "-", stdin=file_of(bare(read_conllu_file(gold)))[1]).stdout
    assert parsed.endswith(from_forms)  # all but the comment at the top of the file
    (tmp_path / "parsed.conllu").write_bytes(parsed)
    scores = json.loads(run("evaluate", gold, tmp_path / "parsed.conllu", "--json").stdout)
    assert scores["LAS"]["f1"] > 0.85
    assert b"answers.conllu" in run("model", "show", model).stdout


def test_parse_takes_plain_text_and_can_give_confidence(model):
    done = run("parse", model, "-", "--confidence", stdin=b"Two jars of wax. A lamp.\n")
    sentences = read_conllu_text(done.stdout.decode())
    assert [each.text for each in sentences] == ["Two jars of wax.", "A lamp."]
    assert sentences[0].words[3].misc.startswith("SpaceAfter=No|Confidence=lemma:")


def test_parse_leaves_words_comments_and_misc_alone(model):
    [before] = read_conllu_text(AWKWARD)
    [after] = read_conllu_text(run("parse", model, "-", stdin=AWKWARD.encode()).stdout.decode())
    assert after.comments == before.comments
    assert [(*row[:2], *row[8:]) for row in after.rows] == [(*r[:2], *r[8:]) for r in before.rows]


def test_a_file_that_is_in_the_way_is_kept(model, tmp_path):
    corrected = write(tmp_path / "mine.conllu", [changed(ANSWERS[1], 0, lemma="mine")])
    before = corrected.read_bytes()
    run("parse", model, corrected, "--out", corrected)
    assert (tmp_path / "mine.conllu.1.bak").read_bytes() == before != corrected.read_bytes()
    shutil.make_archive(tmp_path / "batch", "zip", tmp_path, "mine.conllu")
    for seed in (1, 2):
        run("train", corrected, "--out", tmp_path / "batch.zip", *QUICK, "--seed", seed)
    assert [path.name for path in tmp_path.glob("batch.zip.*")] == ["batch.zip.1.bak"]


def test_train_leaves_out_what_an_export_marked_as_gold_or_predicted(tmp_path):
    sentences = [
        replace(each, comments=[f"# emenda_status = {status}"])
        for each, status in zip(ANSWERS, ("gold", "corrected", "predicted"), strict=False)
    ]
    done = run("train", write(tmp_path / "all.conllu", sentences), "--out", tmp_path / "m", *QUICK)
    assert f"trained on {len(ANSWERS[1].words)} words" in done.stderr


def test_replay_never_trains_on_gold_that_has_no_ids(tmp_path):
    sentences = [replace(each, comments=[]) for each in ANSWERS[:3]]
    batch, gold = (write(tmp_path / name, sentences) for name in ("a.conllu", "g.conllu"))
    assert (
        "no sentence that is not in gold" in run("replay", batch, "--gold", gold, status=1).stderr
    )


def test_scores_match_the_published_s9_figures(data):
    folder = data / "marseille"
    done = run("evaluate", folder / "gold.conllu", folder / "published-s9-on-gold.conllu", "--json")
    with (folder / "published-scores.csv").open() as file:
        [row] = [row for row in csv.DictReader(file) if row.pop("model") == "s9"]
    del row["minutes"]
    assert {metric: f"{100 * json.loads(done.stdout)[metric]['f1']:.2f}" for metric in row} == row


@pytest.mark.parametrize(
    "command",
    [
        "train {bad} --out {out}",
        "parse {model} {bad} --out {out}",
        "parse {model} {bad}",
        "evaluate {bad} {bad}",
        "corpus import shop {bad}",
        "replay {bad}",
    ],
)
def test_bad_input_gets_file_line_and_cause_and_nothing_is_stored(model, tmp_path, command):
    bad, out, env = tmp_path / "bad.conllu", tmp_path / "out", environment(home=tmp_path / "home")
    bad.write_text(BAD)
    parts = [part.format(bad=bad, out=out, model=model) for part in command.split()]
    done = run(*parts, env=env, status=1)
    assert f"{bad}:3: word 2 has head 9, but the sentence has 2 words." in done.stderr
    assert done.stdout == b""
    assert {path.name for path in tmp_path.iterdir()} <= {"bad.conllu", "home"}
    if (tmp_path / "home").exists():
        assert json.loads(run("corpus", "list", "--json", env=env).stdout) == {"corpora": []}


@pytest.mark.parametrize(
    ("command", "settings", "message"),
    [
        ("evaluate nowhere.conllu nowhere.conllu", {}, "nowhere.conllu: No such file"),
        ("round show nothing", {}, "There is no corpus 'nothing'"),
        ("corpus list", {"url": "http://127.0.0.1:9"}, "http://127.0.0.1:9 does not answer"),
        ("corpus list", {"max_trainings": "many"}, "EMENDA_MAX_TRAININGS: "),
        ("corpus list", {"s3_url": "http://127.0.0.1:9"}, "EMENDA_S3_ACCESS_KEY"),
    ],
)
def test_a_mistake_gets_a_plain_message(tmp_path, command, settings, message):
    env = environment(home=tmp_path, **settings)
    assert message in run(*command.split(), env=env, status=1).stderr


def test_a_round_runs_with_no_server_started(tmp_path):
    env, batch = environment(home=tmp_path / ("a long name " * 12)), tmp_path / "batch.conllu"
    run("corpus", "import", "shop", write(tmp_path / "pool.conllu", bare(ANSWERS)), env=env)
    run("corpus", "set", "shop", "quotas=4,2,1", *QUICK[1::2], env=env)
    assert b"7 sentences" in run("round", "start", "shop", env=env).stdout
    run("round", "export", "shop", "--out", batch, env=env)
    corrections = answers_to(read_conllu_file(batch))
    write(batch, corrections)
    assert "as batch.conllu.1.bak" in run("round", "export", "shop", "--out", batch, env=env).stderr
    run("round", "submit", "shop", tmp_path / "batch.conllu.1.bak", env=env)
    assert "corrected since" in run("round", "submit", "shop", batch, env=env, status=3).stderr
    assert json.loads(run("round", "finish", "shop", "--json", env=env).stdout)["state"] == "done"
    kept = run("corpus", "export", "shop", "--only", "corrected", env=env).stdout
    assert kept == file_of(corrections)[1]


def test_commands_at_the_same_time_share_one_server(tmp_path):
    env, pool = environment(home=tmp_path / "home"), write(tmp_path / "pool.conllu", bare(ANSWERS))
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda name: run("corpus", "import", name, pool, env=env), "abcd"))
    corpora = json.loads(run("corpus", "list", "--json", env=env).stdout)["corpora"]
    assert [each["unannotated"]["sentences"] for each in corpora] == [len(ANSWERS)] * 4


def test_replay_takes_each_file_as_a_batch(laptop, tmp_path):
    files = [
        write(tmp_path / "a.conllu", ANSWERS[:30]),
        write(tmp_path / "b.conllu", ANSWERS[30:70]),
    ]
    done = laptop.run("replay", *files, "--gold", EXAMPLES / "gold.conllu", *QUICK, "--json")
    rounds = json.loads(done.stdout)["rounds"]
    words = [sum(len(each.words) for each in ANSWERS[:count]) for count in (30, 70)]
    assert [each["words"] for each in rounds] == words
    assert rounds[0]["correction_rate"] == 1 > rounds[1]["correction_rate"] > 0
    assert 0 < rounds[1]["scores"]["LAS"]["f1"] < 1


@pytest.mark.parametrize("strategy", ["stratified", "active"])
def test_replay_can_draw_under_a_ceiling_of_words(laptop, strategy):
    options = ["--strategy", strategy, "--rounds", 2, "--batch-words", 60, "--json"]
    done = laptop.run("replay", EXAMPLES / "answers.conllu", *options, *QUICK)
    batches = [each["drawn"]["words"] for each in json.loads(done.stdout)["rounds"]]
    assert len(batches) == 2
    assert all(50 < words <= 60 for words in batches)


def test_two_marseille_rounds_reach_86_las(laptop, data):
    folder = data / "marseille"
    options = ["--gold", folder / "gold.conllu", "--lexicon", folder / "lexicon.json", "--json"]
    done = laptop.run("replay", *sorted(folder.glob("batches/s[12].conllu")), *options)
    rounds = json.loads(done.stdout)["rounds"]
    assert rounds[0]["words"] == 1979
    assert rounds[1]["scores"]["LAS"]["f1"] >= 0.86


def test_the_example_starts_with_one_round_done_and_the_next_waiting(tmp_path):
    env = environment(home=tmp_path / "home")
    server = Process([*COMMAND, "serve", "--example", "--port", 0], tmp_path / "log", env=env)
    try:
        until(lambda: "Open http://127.0.0.1:" in server.log.read_text())
        link = server.log.read_text().partition("Open ")[2].split()[0]
        with httpx.Client(follow_redirects=True, trust_env=False) as browser:
            assert "<bdi>example</bdi>" in browser.get(link).text
        rounds = json.loads(run("round", "list", "example", "--json", env=env).stdout)["rounds"]
        assert [each["state"] for each in rounds] == ["done", "correcting"]
        assert stat.S_IMODE((tmp_path / "home/token").stat().st_mode) == 0o600
        assert server.stop() == 0
    finally:
        server.kill()
