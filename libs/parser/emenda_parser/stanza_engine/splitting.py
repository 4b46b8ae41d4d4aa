"""Running text to sentences, by Stanza's tokenizer."""

from collections.abc import Mapping
from typing import Any

from emenda_treebank.sentence import MISSING, Row, Sentence


def split_text(processors: Mapping[str, Any], text: str) -> list[Sentence]:
    if not text.strip():
        return []
    document = processors["tokenize"].process(text)
    if "mwt" in processors:
        document = processors["mwt"].process(document)
    sentences = []
    for sentence in document.sentences:
        rows: list[Row] = []
        count = 0
        for token in sentence.tokens:
            # From the text itself, because Stanza replaces a very long token with a mark.
            form = " ".join(text[token.start_char : token.end_char].split())
            spaced = not text[token.end_char : token.end_char + 1].strip()
            misc = MISSING if spaced else "SpaceAfter=No"
            words = [word.text.strip() for word in token.words]
            if len(words) > 1 and all(words):
                rows.append(Row(f"{count + 1}-{count + len(words)}", form, misc=misc))
                rows += [Row(str(number), word) for number, word in enumerate(words, count + 1)]
            else:
                rows.append(Row(str(count + 1), form, misc=misc))
            count = int(rows[-1].id)
        bare = Sentence([], rows)
        sentences.append(bare.with_attribute("text", bare.spell_out()))
    return sentences
