"""Gathers the loose files that Stanza's trainers write, and updates those of Stanza 1.2.1."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from stanza.models.common.vocab import VOCAB_PREFIX_SIZE

from emenda_parser.manifest import Dependency, Processor
from emenda_parser.stanza_engine.layout import LANGUAGE, PACKAGE, part_name
from emenda_parser.stanza_engine.old_pickles import parse_old_file
from emenda_parser.stanza_engine.packages import Package
from emenda_parser.stanza_engine.parts import READS_FEATURES, Part
from emenda_treebank.errors import InputError


def convert_files(paths: Sequence[Path]) -> Package:
    """Each path is a `.pt` file or a folder of them. A file is known by what it holds."""
    files = [x for path in paths for x in (sorted(path.rglob("*.pt")) if path.is_dir() else [path])]
    found: dict[str, tuple[Path, Part]] = {}
    for file in files:
        if file.name.endswith("_checkpoint.pt"):
            continue
        try:
            part = parse_old_file(file.read_bytes())
            kind = _kind(part)
            _update(kind, part)
        except ValueError as error:
            raise InputError(f"{file}: {error}.") from None
        except (AttributeError, KeyError, TypeError):
            raise InputError(f"{file}: Stanza did not write it.") from None
        if kind in found and found[kind][0].read_bytes() != file.read_bytes():
            raise InputError(
                f"{found[kind][0]} and {file} are both {kind} files. Name one model's files."
            )
        found[kind] = file, part
    name = ", ".join(path.resolve().name for path in paths)
    processors = {each: _needs(found[each][1]) for each in get_args(Processor) if each in found}
    for kind in ("pos", "depparse", *(x for needs in processors.values() for x in needs)):
        if kind not in found:
            raise InputError(f"{name}: there is no {kind} file among these. Name it too.")
    parts = {part_name(LANGUAGE, kind): part for kind, (_, part) in found.items()}
    return Package(f"Stanza files {name}", LANGUAGE, processors, parts)


def _kind(part: Part) -> str:
    if "emb" in part:
        return "pretrain"
    if "is_forward_lm" in part:
        return "forward_charlm" if part["is_forward_lm"] else "backward_charlm"
    if "dicts" in part or "dict" in part:
        return "lemma" if "dicts" in part else "mwt"
    layers = {name.partition(".")[0] for name in part.get("model") or ()}
    for layer, kind in (("tok_clf", "tokenize"), ("taggerlstm", "pos"), ("parserlstm", "depparse")):
        if layer in layers:
            return kind
    raise ValueError("it is no tokenizer, tagger, lemmatizer, parser or file of vectors")


def _needs(part: Part) -> dict[Dependency, str]:
    config = part["config"]
    needs: dict[Dependency, str] = {"pretrain": PACKAGE} if config.get("pretrain") else {}
    if config.get("charlm"):
        needs["forward_charlm"] = PACKAGE
        if "feat_funcs" not in config:  # a tokenizer reads forwards only
            needs["backward_charlm"] = PACKAGE
    return needs


def _update(kind: str, part: Part) -> None:
    if kind == "tokenize":
        config = part["config"]
        part.setdefault("lexicon", None)
        config.setdefault("feat_dropout", 0.0)
        config.setdefault("use_dictionary", False)
        # Both look at one character, so they are the same test.
        config["feat_funcs"] = [x.replace("all_caps", "capitalized") for x in config["feat_funcs"]]
    elif kind == "depparse":
        _update_parser(part)


def _update_parser(part: Part) -> None:
    weights, config = part["model"], part["config"]
    weight, bias = (f"deprel.scorer.W_bilin.{name}" for name in ("weight", "bias"))
    if bias not in weights or len(weights[bias]) != len(part["vocab"]["deprel"]["_id2unit"]):
        return  # it does not score the vocabulary's reserved entries, so it is of today's kind
    # 1.2.1 never used the bias. Later versions changed what the weights mean, and left no mark.
    if weights[bias].any() or "charlm" in config or "bert_model" in config:
        raise ValueError("this parser is from neither Stanza 1.2.1 nor today's Stanza")
    # Whatever its shape says, 1.2.1 read the tensor as [dependent, relation, head].
    dependents, heads, relations = weights[weight].shape
    table = weights[weight].reshape(dependents, relations, heads).transpose(1, 2)
    weights[weight] = table[:, :, VOCAB_PREFIX_SIZE:].contiguous()
    weights[bias] = weights[bias][VOCAB_PREFIX_SIZE:].clone()
    config[READS_FEATURES] = True
