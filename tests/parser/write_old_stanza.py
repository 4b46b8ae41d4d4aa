"""Writes `stanza-1.2.1.zip`: tiny models from Stanza 1.2.1's own trainers, and what they predict.

It runs in that Stanza's environment (Python 3.9, torch 1.9), on the toy language as CoNLL-U:

    python write_old_stanza.py toy.conllu stanza-1.2.1.zip
"""

import json
import os
import random
import shutil
import sys
import tempfile
from pathlib import Path

import stanza
from stanza.models import lemmatizer, parser, tagger, tokenizer
from stanza.utils.datasets import prepare_tokenizer_data

TEXT = "bolto ta feskom naskit . zimbo vextit . ta wolpom gulmo ta harpom rondit ."
WORDS = (
    "--shorthand la_proiel --lang la --train_file toy.conllu --eval_file toy.conllu "
    "--gold_file toy.conllu --output_file out.conllu --wordvec_file vectors.txt "
    "--wordvec_pretrain_file model/pos/la_proiel.pretrain.pt --hidden_dim 8 --char_hidden_dim 8 "
    "--deep_biaff_hidden_dim 8 --composite_deep_biaff_hidden_dim 8 --word_emb_dim 6 "
    "--char_emb_dim 4 --tag_emb_dim 5 --transformed_dim 7 --num_layers 1 --dropout 0.1 --lr 0.02 "
    "--max_steps 60 --eval_interval 60 --batch_size 100"
)


def run(trainer, options):
    trainer.main(options.split())


def train(conllu):
    blocks = [block.split("\n") for block in conllu.strip().split("\n\n")]
    forms = [line.split("\t")[1] for block in blocks for line in block]
    Path("toy.conllu").write_text(conllu)
    Path("toy.txt").write_text(" ".join(forms) + "\n\n")
    rng, known = random.Random(0), sorted(set(forms))
    rows = [" ".join([form, *(str(rng.random()) for _ in range(4))]) for form in known]
    Path("vectors.txt").write_text("\n".join([f"{len(rows)} 4", *rows, ""]))
    prepare_tokenizer_data.main(["toy.txt", "toy.conllu", "-o", "./labels", "-m", "mwt.json"])
    run(
        tokenizer,
        "--txt_file toy.txt --label_file labels --dev_txt_file toy.txt --dev_label_file labels "
        "--mwt_json_file mwt.json --shorthand la_proiel --lang la --emb_dim 4 --hidden_dim 8 "
        "--steps 200 --lr0 0.02 --save_dir model/tokenize",
    )
    run(tagger, f"{WORDS} --save_dir model/pos")
    # Barely trained, so that its probabilities show any change in what it reads.
    run(parser, f"{WORDS} --save_dir model/depparse --max_steps 8 --eval_interval 8")
    run(
        lemmatizer,
        "--lang la_proiel --train_file toy.conllu --eval_file toy.conllu --gold_file toy.conllu "
        "--output_file out.conllu --hidden_dim 16 --emb_dim 8 --pos_dim 8 --num_epoch 30 "
        "--lr 0.02 --save_dir model/lemma",
    )


def predict():
    Path("resources.json").write_text('{"la": {"default_dependencies": {}}}')
    paths = {
        f"{each}_model_path": str(next(Path("model", each).glob("*r.pt")))
        for each in ("tokenize", "pos", "lemma", "depparse")
    }
    for each in ("pos", "depparse"):
        paths[f"{each}_pretrain_path"] = "model/pos/la_proiel.pretrain.pt"
    pipeline = stanza.Pipeline("la", ".", package=None, **paths)
    seen = []
    model = pipeline.processors["depparse"].trainer.model
    model.register_forward_hook(lambda _, __, result: seen.append(result[1][0]))
    sentences = []
    for text in [each.text for each in pipeline(TEXT).sentences]:
        [sentence] = pipeline(text).sentences
        sentences.append(
            [
                {**word.to_dict(), "head_log_probability": float(seen[-1][0, word.id, word.head])}
                for word in sentence.words
            ]
        )
    return {"stanza": stanza.__version__, "text": TEXT, "sentences": sentences}


if __name__ == "__main__":
    source, target = (Path(each).resolve() for each in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        train(source.read_text())
        Path("model/predicted.json").write_text(json.dumps(predict()))
        shutil.make_archive(str(target.with_suffix("")), "zip", "model")
