"""Who may do what: one rule for every route and every RPC, and the one check of them.

The web service finds out who is asking and checks the route. It names that person in each call that
it makes for them, and the called service checks the RPC against the corpora that the call names.
What has no rule is refused.
"""

import json
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from emenda_common.errors import Forbidden, NotFound, Unauthenticated


class Rank(IntEnum):
    ANYONE = 0
    SIGNED_IN = 1
    VIEWER = 2
    ANNOTATOR = 3
    MANAGER = 4
    ADMINISTRATOR = 5
    SERVICE = 6
    """Only for a call that is made for nobody in particular."""


@dataclass(frozen=True)
class Actor:
    name: str
    admin: bool = False
    roles: Mapping[str, Rank] = field(default_factory=dict)

    def rank_in(self, corpus: str) -> Rank:
        return Rank.ADMINISTRATOR if self.admin else self.roles.get(corpus, Rank.SIGNED_IN)


ACTOR: ContextVar[Actor | None] = ContextVar("actor", default=None)
"""The person for whom this thread is working."""


def _ranked(**names: str) -> dict[str, Rank]:
    return {name: Rank[rank] for rank, listed in names.items() for name in listed.split()}


ROUTES = _ranked(
    ANYONE="""alive sign_in_page sign_in sign_in_with_provider return_from_provider invitation_page
        accept_invitation udpipe_models udpipe_process""",
    SIGNED_IN="""overview account_page sign_out openapi get_me change_password list_tokens
        create_token revoke_token list_corpora list_models list_shared""",
    VIEWER="""corpus_page editor_page get_corpus export_sentences list_revisions export_lexicon
        list_rounds get_round export_batch export_confidence get_model export_model get_run
        get_annotation export_with_predictions list_queue open_sentence check_sentence get_labels
        get_progress list_auxiliaries compare_auxiliary search_page search export_hits
        list_documents list_rewrites list_constructions lexicon_page list_entries
        list_lexicon_versions list_unknown_words list_word_lists export_release analyses_page
        analysis_page get_analysis get_report get_validation""",
    ANNOTATOR="""submit_corrections take_sentences save_sentence mark_sentence redivide_sentence
        retokenise_sentence get_advice edit_lexicon""",
    MANAGER="""data_page models_page settings_page team_page change_settings import_sentences
        revise_transcription import_lexicon draw_gold start_round finish_round retry_round
        evaluate_model upload_model copy_model clear_base train_model train_base cancel_training
        annotate_corpus list_members set_member remove_member list_corpus_audit
        add_auxiliary change_auxiliary remove_auxiliary auxiliary_page publish_model
        import_documents rewrite undo_rewrite set_construction remove_construction build_lexicon
        restore_lexicon set_word_list remove_word_list prepare_sentences cross_validate
        compare_treebanks""",
    ADMINISTRATOR="""admin_page metrics create_corpus get_installation backup restore record_chore
        list_users add_user change_user invite_user list_audit get_usage share_file share_model
        unshare""",
)
CALLS = _ranked(
    ANYONE="ListPublished ProcessPublicly",
    SIGNED_IN="ListShared",
    VIEWER="""ListCorpora GetSetup ExportSentences ExportWithPredictions GetBatch ExportBatch
        ListRevisions ListQueue OpenSentence GetPrecedents GetLabels GetProgress GetRound
        ListRounds GetRun GetModel ListModels GetAnnotation ListAuxiliaries CompareAuxiliary
        ProcessText Search ListDocuments ListRewrites ListConstructions ListEntries
        ListLexiconVersions ListUnknownWords ListWordLists ExportRelease AnalyseCorpus
        GetValidation""",
    ANNOTATOR="""SubmitCorrections TakeSentences SaveSentence MarkSentence RedivideSentence
        GetAdvice EditLexicon""",
    MANAGER="""UpdateSettings ImportSentences ReviseTranscription ImportLexicon StartRound
        FinishRound RetryRound DrawGold TrainModel CancelTraining AddModel ClearBase EvaluateModel
        AnnotateCorpus SetAuxiliary RemoveAuxiliary Publish ImportDocuments Rewrite UndoRewrite
        SetConstruction RemoveConstruction BuildLexicon RestoreLexicon SetWordList RemoveWordList
        PrepareSentences CrossValidate""",
    ADMINISTRATOR="CreateCorpus MeasureStorage MeasureTraining Share Unshare RecordChore",
    SERVICE="""PlanShards PrepareTreebank ReserveGold GetPool CreateBatch SetPreannotation
        CloseBatch Draw Annotate Advise DescribeModel Score RateCorrections RunTraining
        StopTraining PrepareAuxiliaries DescribeEncoder JoinMembers Process FindGoldOnlyForms
        GatherCorrections SampleText Analyse""",
)
_HEADER = "emenda-actor-bin"
_IN_A_CORPUS = (Rank.VIEWER, Rank.ANNOTATOR, Rank.MANAGER)


def require(actor: Actor | None, needed: Rank, corpus: str = "") -> None:
    """To someone outside a corpus, it looks the same as one that does not exist."""
    if needed == Rank.ANYONE:
        return
    if actor is None:
        raise Unauthenticated("The access token is missing or wrong. Set EMENDA_TOKEN.")
    held = actor.rank_in(corpus)
    if held >= needed:
        return
    if needed == Rank.SERVICE:
        raise Forbidden("Only Emenda's own services may make this call.")
    if needed not in _IN_A_CORPUS or not corpus:
        raise Forbidden("Only an administrator may do this.")
    if held < Rank.VIEWER:
        raise NotFound(f"There is no corpus {corpus!r} that you are a member of.")
    raise Forbidden(
        f"This needs the {needed.name.lower()} role in {corpus}, and you have the "
        f"{held.name.lower()} role."
    )


def check_route(actor: Actor | None, route: str, path: Mapping[str, str]) -> None:
    corpus = path.get("corpus") or corpus_of(path.get("name", ""))
    require(actor, ROUTES.get(route, Rank.SERVICE), corpus)


def check_call(method: str, request: Any, metadata: Iterable[tuple[str, Any]]) -> None:
    if (header := dict(metadata).get(_HEADER)) is None:
        return
    name, admin, roles = json.loads(header)
    actor = Actor(name, admin, {corpus: Rank(rank) for corpus, rank in roles.items()})
    needed = CALLS.get(method, Rank.SERVICE)
    for_another = getattr(request, "annotator", name) != name
    if for_another or getattr(request, "adjudicating", False):
        needed = max(needed, Rank.MANAGER)
    subjects, sources = _corpora_in(request)
    for corpus in subjects:
        require(actor, needed, corpus)
    for corpus in sources:
        require(actor, Rank.VIEWER, corpus)


def actor_metadata(request: Any) -> list[tuple[str, bytes]]:
    """Only the roles that bear on the call, because a header is small."""
    if (actor := ACTOR.get()) is None:
        return []
    subjects, sources = _corpora_in(request)
    roles = {each: actor.roles[each] for each in (*subjects, *sources) if each in actor.roles}
    return [(_HEADER, json.dumps([actor.name, actor.admin, roles]).encode())]


def corpus_of(model: str) -> str:
    return model.partition("@")[0]


def _corpora_in(request: Any) -> tuple[list[str], list[str]]:
    """The corpora that a request is about, where "" is all, and any that it takes a model from."""
    subject = getattr(request, "corpus", None) or corpus_of(getattr(request, "name", ""))
    among = list(getattr(request, "among", ()))
    source = corpus_of(getattr(request, "model", ""))
    return [subject] * bool(subject or not among) + among, [source] * bool(source)
