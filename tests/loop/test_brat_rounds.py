import io
import json
import re
import shutil
import zipfile

import pytest

from emenda import InputError
from emenda_treebank.brat.writing import collection
from emenda_treebank.reader import read_conllu_file
from samples import ANSWERS, bare, batch_of, changed, exported, file_of


def test_a_batch_is_corrected_in_a_brat_folder_and_comes_back_as_a_zip(laptop, name, tmp_path):
    client, folder = laptop.client, tmp_path / "batch"
    client.import_files(name, [file_of(bare(ANSWERS[1:13]))])
    client.start_round(name)
    client.submit_files(name, [file_of(ANSWERS[1:13])])
    laptop.run("round", "export", name, "--format", "brat", "--out", folder)
    assert (folder / "annotation.conf").exists()
    report = json.loads(laptop.run("round", "submit", name, folder, "--json").stdout)
    assert (report["saved"], report["unchanged"]) == (0, 12)

    second = folder / "doc-002.ann"
    second.write_text(re.sub(r"lemma=\S+", "lemma=mended", second.read_text(), count=1))
    (folder / "._doc-002.ann").write_bytes(b"\0")
    laptop.run(
        "round", "submit", name, shutil.make_archive(tmp_path / "back", "zip", tmp_path, "batch")
    )
    expected = [*ANSWERS[1:11], changed(ANSWERS[11], 0, lemma="mended"), ANSWERS[12]]
    assert exported(client, name) == file_of(expected)[1]

    second.write_text("work that is not submitted")
    laptop.run("round", "export", name, "--format", "brat", "--out", folder)
    assert (tmp_path / "batch.1.bak/doc-002.ann").read_text() == "work that is not submitted"
    assert "lemma=mended" in second.read_text()


def test_the_papers_documents_are_matched_to_the_batch_by_their_words(client, data, name):
    gold = read_conllu_file(data / "marseille/gold.conllu")[:12]
    # At random, so that the repeats among them are drawn too.
    client.import_files(name, [file_of(bare(gold[::-1]))], settings={"strategy": "stratified"})
    client.start_round(name)
    assert client.submit_files(name, [data / "brat/doc-001.ann"])["saved"] == 10
    assert client.submit_files(name, [data / "brat/doc-001.ann"])["unchanged"] == 10
    for returned, right in zip(batch_of(client, name)[::-1], gold[:10], strict=False):
        assert [(w.upos, *w[6:8]) for w in returned.words] == [
            (w.upos, *w[6:8]) for w in right.words
        ]


def test_a_document_without_ids_never_crosses_between_gold_and_a_batch(laptop, name):
    client, twin = laptop.client, ANSWERS[1].with_attribute("sent_id", "gold-twin")
    client.import_files(name, [file_of(bare(ANSWERS[1:3]))])
    client.import_files(name, [file_of([twin, ANSWERS[5]])], status="gold")
    client.start_round(name)

    def correct(sentences):
        lines = dict(collection(sentences))["doc-001.ann"].splitlines(keepends=True)
        document = "".join(line for line in lines if line[0] in "TR").encode()
        return client.submit_files(name, [("d.ann", document)], outside_batches=True)

    with pytest.raises(InputError, match="both in gold and outside it"):
        correct([twin])
    correct(mended := [changed(twin, 0, upos="X"), ANSWERS[5]])
    assert exported(client, name, only="gold") == file_of(mended)[1]
    assert client.corpus(name)["corrected"]["sentences"] == 0


def test_an_old_document_does_not_undo_a_correction_that_also_changed_misc(laptop, name):
    client = laptop.client
    client.import_files(name, [file_of(ANSWERS[1:2])], status="corrected")
    old = dict(collection(ANSWERS[1:2]))["doc-001.ann"].encode()
    mended = changed(ANSWERS[1], 0, deprel="dep", misc="Gloss=new")
    client.submit_files(name, [file_of([mended])], outside_batches=True)
    assert client.submit_files(name, [("d.ann", old)], outside_batches=True)["conflicts"]


def packed(**members):
    with zipfile.ZipFile(
        out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        for member, content in members.items():
            archive.writestr(f"../{member}.ann", content)
    return out.getvalue()


def test_a_bad_zip_is_refused_with_its_cause(laptop, name):
    laptop.client.import_files(name, [file_of(ANSWERS[:1])])
    for content, cause in [
        (b"no zip", "b.zip: the zip is damaged"),
        (packed(), "b.zip: the archive holds no .ann"),
        (packed(a=b"\n" * (201 << 20)), "b.zip: it unpacks to more than 200 MB"),
        (packed(a="T1\tROOT 0 4\tROOT\nT2\tX 5 6\tq\n"), "a.ann:1: no sentence to correct has"),
    ]:
        with pytest.raises(InputError, match=cause):
            laptop.client.submit_files(name, [("b.zip", content)])
