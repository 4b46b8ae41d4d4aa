"""Finds entries, and labels their lemmas as it gives them out."""

from functools import lru_cache

from sqlalchemy.orm import Session

from emenda_common.blobs import BlobStore
from emenda_common.errors import NotFound
from emenda_common.messages import to_plain
from emenda_common.stubs import lexicon_pb2 as pb
from emenda_corpus.lexicon.versions import Versions, entry_message, find_version
from emenda_corpus.lexicon.word_lists import lists_of
from emenda_treebank.languages import Labeller
from emenda_treebank.lexicon import Entry, Lexicon
from emenda_treebank.lexicon_files import as_csv, tag_named
from emenda_treebank.sentence import fold


class Browser:
    def __init__(self, blobs: BlobStore, versions: Versions) -> None:
        self._blobs = blobs
        self._versions = versions
        self._labeller = lru_cache(2)(
            lambda lists: Labeller([(label, blobs.read(blob)) for label, blob in lists])
        )
        self._by_form = lru_cache(2)(_by_form)

    def entries(
        self, session: Session, request: pb.ListEntriesRequest, page: slice
    ) -> pb.ListEntriesResponse:
        row = find_version(session, request.corpus, request.version)
        lists = lists_of(session, request.corpus)
        labeller = self._labeller(tuple((each.label, each.content) for each in lists))
        lexicon = self._versions.lexicon_of(row)
        reply = pb.ListEntriesResponse(version=row.number if row else 0)
        if request.file_format:
            if row is None:
                raise NotFound(f"The corpus {request.corpus} has no lexicon.")
            reply.file_blob = (
                self._blobs.put_text(as_csv(lexicon, labeller), transfer=True)
                if request.file_format == "csv"
                else self._blobs.put_bytes(lexicon.to_bytes(), transfer=True)
            )
            return reply
        found = _matching(self._by_form(lexicon), request, labeller)
        reply.total = len(found)
        for entry in found[page]:
            reply.entries.add(
                **to_plain(entry_message(entry)), **labeller.label(entry.lemma)._asdict()
            )
        return reply


def _by_form(lexicon: Lexicon) -> list[Entry]:
    return sorted(lexicon, key=lambda entry: fold(entry.form))


def _matching(
    entries: list[Entry], asked: pb.ListEntriesRequest, labeller: Labeller
) -> list[Entry]:
    if text := fold(asked.text.strip()):
        entries = [e for e in entries if text in fold(f"{e.form}\0{e.lemma}\0{e.gloss}")]
        entries.sort(key=lambda entry: (fold(entry.form) != text, fold(entry.lemma) != text))
    if asked.tag:
        upos = tag_named(asked.tag)
        entries = [entry for entry in entries if entry.upos == upos]
    if language := fold(asked.language.strip()):
        lemmas = {entry.lemma for entry in entries}
        wanted = {each for each in lemmas if fold(labeller.label(each).language) == language}
        entries = [entry for entry in entries if entry.lemma in wanted]
    return entries
