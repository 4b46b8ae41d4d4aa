import csv
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from emenda import InputError
from emenda_treebank.reader import read_conllu_text
from people import Person
from samples import ANSWERS, GOLD, answers_to, bare, batch_of, conllu, file_of

ROUGH = "".join(
    map(
        conllu,
        [
            """# sent_id = a b/c
            # sent_id_old = 7
            # parallel_id = tales/7/part2
            # emenda_status = corrected
            # text = Cafe\u0301 don't go.
            1 Cafe\u0301 cafe\u0301 NOUN _ Number=Sing|Use=Shop|Case=Odd,Acc 4 nsubj _ SpaceAfter=No
            2-3 don't
            2 do do AUX _ _ 4 aux _ SpaceAfter=No
            3 n't not PART _ _ 4 advmod
            4 go go VERB _ _ 0 root _ Prepared=lemma:_
            5 . . PUNCT _ _ 4 punct _ SpaceAfter=No""",
            """# newdoc id = second
            # sent_id = a-b-c
            # text = Something else
            1 Jars jar NOUN _ _ 2 punct
            2 break break VERB _ _ 0 root""",
            "# sent_id = no-tag\n# text = Jars\n1 Jars jar noun _ _ 0 root",
            "# sent_id = no-tree\n# text = Jars\n1 Jars jar NOUN",
        ],
    )
)


def release(client, corpus, **options):
    client.release(corpus, out := io.BytesIO(), **options)
    with zipfile.ZipFile(out) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def parts(files):
    return {
        each.sent_id: name.removesuffix(".conllu").rpartition("-")[2]
        for name, text in files.items()
        if name.endswith(".conllu")
        for each in read_conllu_text(text)
    }


def assert_valid(folder, language):
    command = [Path(sys.executable).with_name("udvalidate"), "--level", "2", "--lang", language]
    done = subprocess.run([*command, *folder.glob("*.conllu")], capture_output=True, text=True)
    assert done.returncode == 0 and "PASSED" in done.stderr + done.stdout, done.stderr


def test_marseille_passes_the_official_validator(laptop, name, data, tmp_path):
    client, folder = laptop.client, tmp_path / "UD_Latin-Marseille"
    batches = sorted((data / "marseille/batches").glob("*.conllu"))
    client.import_files(name, batches, status="corrected", language="la")
    client.import_files(name, [data / "marseille/gold.conllu"], status="gold")
    client.configure(name, {"licence": "CC BY 4.0"})
    folder.mkdir()
    (folder / "LICENSE.txt").write_text(terms := "The terms,\nin full.\n")
    options = ("--out", folder, "--treebank", "Marseille", "--json")
    summary = json.loads(laptop.run("corpus", "release", name, *options).stdout)
    train, dev, test = summary["files"]
    assert test == {"name": "la_marseille-ud-test.conllu", "sentences": 200, "words": 1441}
    assert train["words"] + dev["words"] == 14_516 and dev["sentences"] == 180
    assert any(each.startswith("Function=") for each in summary["moved_to_misc"])
    assert (folder / "LICENSE.txt").read_text() == terms
    assert_valid(folder, "la")


def test_the_format_is_mended_and_the_rest_is_listed(laptop, name, tmp_path):
    laptop.client.import_files(
        name, [("a.conllu", ROUGH.encode())], status="corrected", language="en"
    )
    folder = tmp_path / "release"
    folder.mkdir()
    (folder / "en_old-ud-dev.conllu").write_text("earlier")
    said = laptop.run("corpus", "release", name, "--out", folder, "--treebank", "x").stderr
    assert "failing level 2: 2 " in said and not (folder / "LICENSE.txt").exists()
    assert (tmp_path / "release.1.bak/en_old-ud-dev.conllu").read_text() == "earlier"
    assert_valid(folder, "en")
    assert (
        (folder / "en_x-ud-test.conllu")
        .read_text(encoding="utf-8")
        .startswith(
            conllu("""# newdoc
        # sent_id = a-b-c-2
        # source_sent_id_old = 7
        # source_parallel_id = tales/7/part2
        # text = Café don't go.
        1 Café café NOUN _ Case=Acc|Number=Sing 4 nsubj _ Use=Shop|Case=Odd
        2-3 don't
        2 do do AUX _ _ 4 aux
        3 n't not PART _ _ 4 advmod
        4 go go VERB _ _ 0 root _ SpaceAfter=No
        5 . . PUNCT _ _ 4 punct""")
        )
    )
    with (folder / "not-to-release/to-fix.csv").open(encoding="utf-8-sig") as file:
        listed = {(row["sent_id"], row["released"], row["test"]) for row in csv.DictReader(file)}
    assert listed >= {
        ("no-tag", "no", "unknown-upos"),
        ("no-tree", "no", "no-tree"),
        ("a-b-c", "yes", "text-rebuilt"),
        ("a-b-c", "yes", "rel-upos-punct"),
    }


def test_only_finished_work_is_released_with_its_credits(installation, name):
    client = installation.client
    client.import_files(name, [file_of(bare(ANSWERS[:4]))], language="en")
    with pytest.raises(InputError, match="no corrected or gold sentence"):
        release(client, name)
    client.configure(name, {"licence": "CC BY 4.0\nGenre: <b>"})
    client.start_round(name)
    finisher, drafter = (Person(installation, name, "annotator") for _ in range(2))
    first, second, *_ = answers_to(batch_of(client, name))
    finisher.save(first)
    drafter.save(second, "draft")
    client.import_files(name, [("gold.conllu", GOLD)], status="gold", annotator="Roe, *J*")
    files = release(client, name, contact="a@example.org")
    gold = {each.sent_id: "test" for each in read_conllu_text(GOLD.decode())}
    assert parts(files) == gold | {first.sent_id: "train"}
    readme = files["README.md"]
    assert f"\nContributors: Roe, *J*; {finisher.name}\n" in readme and drafter.name not in readme
    assert "\nLicense: CC BY 4.0 Genre: &lt;b>\n" in readme and "\nGenre:\n" in readme
    assert "| annotated without a model | 1 | 0 |" in readme and "| Roe, \\*J\\* |" in readme
    assert files == release(client, name, contact="a@example.org")
    with pytest.raises(InputError, match="letters from A to Z"):
        release(client, name, treebank="../x")


@pytest.mark.parametrize("documents", [1, 60])
def test_a_sentence_stays_in_its_part_as_more_is_corrected(laptop, name, documents):
    def text(number, cells=""):
        document = f"# newdoc id = d{number // 3}\n" * (documents > 1 and number % 3 == 0)
        return conllu(f"{document}# sent_id = s{number}\n# text = w{number}\n1 w{number} {cells}")

    def correct(numbers):
        content = "".join(text(number, "w X _ _ 0 root") for number in numbers)
        laptop.client.import_files(name, [("a.conllu", content.encode())], status="corrected")
        return release(laptop.client, name)

    laptop.client.import_files(name, [("a.conllu", "".join(map(text, range(180))).encode())])
    assert set(parts(correct(range(1, 30, 3))).values()) == {"test"}
    early = correct(range(31, 180, 3))
    late = parts(correct(number for number in range(180) if number % 3 != 1))
    assert len(late) == 180 and set(late.values()) == {"train", "dev", "test"}
    assert parts(early).items() <= late.items()
    if documents > 1:
        assert all(late[f"s{number}"] == late[f"s{number - number % 3}"] for number in range(180))
        assert "# newdoc id = d7\n# sent_id = s22\n" in "".join(early.values())


def test_a_models_part_is_told_and_its_unchecked_work_is_not_released(laptop, name):
    client = laptop.client
    client.import_files(name, [file_of(ANSWERS[3:5], "old.conllu")], status="corrected")
    client.import_files(name, [file_of(bare(ANSWERS[:3]))])
    rules = {"lemmas": {ANSWERS[0].words[0].form: "regular"}}
    client.configure(name, {"training": {"epochs": 1, "min_steps": 1}, "preparation": rules})
    client.prepare(name, apply=True)
    client.train(name)
    client.start_round(name)
    shown = batch_of(client, name)[0]
    assert shown.has_tree and shown.words[0].lemma == "regular"
    client.submit_files(name, [file_of(ANSWERS[:1])])
    files = release(client, name)
    assert set(parts(files)) == {each.sent_id for each in (ANSWERS[0], *ANSWERS[3:5])}
    assert "| corrected from a model's pre-annotation | 1 |" in files["README.md"]
    assert "| annotated elsewhere and imported | 2 |" in files["README.md"]
    assert "\nContributors:\n" in files["README.md"]


def test_a_rewrite_and_its_undo_earn_no_credit(installation, name):
    client = installation.client
    client.import_files(name, [file_of(ANSWERS[:3])], status="corrected", annotator="Roe, J")
    credited = release(client, name)["not-to-release/sentences.csv"]
    search = Person(installation, name, "manager").client.search
    for tag in ("one", "two"):
        rule = f"pattern {{ X [] }} commands {{ X.xpos = {tag} }}"
        search.rewrite(name, rule, search.preview(name, rule)["fingerprint"])
    assert release(client, name)["not-to-release/sentences.csv"] == credited
    assert [search.undo(name, number)["sentences"] for number in (2, 1)] == [3, 3]
    assert release(client, name)["not-to-release/sentences.csv"] == credited
