"""Every route and RPC against every role. The tables are written apart from the rules."""

import re
from contextlib import closing
from importlib import import_module
from types import SimpleNamespace

import pytest
from fastapi.routing import iter_route_contexts

from emenda import Client, Forbidden, NotFound, Unauthenticated
from emenda_common import access
from emenda_common.access import ACTOR, Actor, Rank
from emenda_common.errors import ERRORS
from emenda_common.rpc_client import Services
from emenda_common.settings import SERVICES, Settings
from emenda_web.app import create_app
from people import FROM_A_PAGE, Person
from samples import ANSWERS, file_of

ROLES = ["anyone", "outsider", "viewer", "annotator", "manager", "administrator"]
ROUTES = {
    "anyone": """
        GET /healthz; GET /sign-in; POST /sign-in; GET /sign-in/provider; GET /sign-in/return;
        GET /invitation; POST /invitation; GET /models; POST /models; GET /process;
        POST /process""",
    "outsider": """
        GET /; GET /account; POST /sign-out; GET ~/openapi.json; GET ~/me; PUT ~/me/password;
        GET ~/me/tokens; POST ~/me/tokens; DELETE ~/me/tokens/{id}; GET ~/corpora; GET ~/models;
        GET ~/shared""",
    "viewer": """
        GET /corpora/{corpus}; GET /corpora/{corpus}/edit; GET @; GET @/sentences; GET @/revisions;
        GET @/lexicon; GET @/rounds; GET @/rounds/{number}; GET @/rounds/{number}/batch;
        GET @/rounds/{number}/confidence; GET ~/models/{name}; GET ~/models/{name}/file;
        GET @/runs/{key}; GET @/annotation; GET @/predictions; GET @/queues/{queue};
        GET @/sentence; POST @/sentence/checks; GET @/labels; GET @/progress;
        GET @/auxiliary; GET @/auxiliary/{treebank}/differences;
        GET /corpora/{corpus}/search; GET @/search; GET @/search/csv; GET @/documents;
        GET @/rewrites; GET @/constructions; GET /corpora/{corpus}/lexicon; GET @/lexicon/entries;
        GET @/lexicon/versions; GET @/lexicon/unknown; GET @/word-lists; GET @/release;
        GET /corpora/{corpus}/analyses; GET /corpora/{corpus}/analyses/{kind};
        GET @/analyses/{kind}; GET @/report; GET @/cross-validation""",
    "annotator": """
        POST @/corrections; POST @/queues/{queue}/takings; POST @/sentence/saves;
        POST @/sentence/marks; POST @/sentence/redivisions; POST @/sentence/words;
        POST @/sentence/advice; PATCH @/lexicon/entries""",
    "manager": """
        GET /corpora/{corpus}/data; GET /corpora/{corpus}/models; GET /corpora/{corpus}/settings;
        GET /corpora/{corpus}/team; PATCH @/settings; POST @/sentences; POST @/transcription;
        POST @/gold; POST @/lexicon; POST @/rounds; POST @/rounds/{number}/finish;
        POST @/rounds/{number}/retry; POST ~/models/{name}/evaluations; POST @/models;
        POST @/models/{name}; POST @/base; DELETE @/base; POST @/runs; DELETE @/runs;
        POST @/annotation; GET @/members; PUT @/members; DELETE @/members; GET @/audit;
        POST @/auxiliary/{treebank}; PATCH @/auxiliary/{treebank}; DELETE @/auxiliary/{treebank};
        GET /corpora/{corpus}/auxiliary/{treebank}; PUT ~/models/{name}/publication;
        POST @/documents; POST @/rewrites; DELETE @/rewrites/{number}; PUT @/constructions;
        DELETE @/constructions; POST @/lexicon/building; POST @/lexicon/versions/{number};
        POST @/word-lists/{word_list}; DELETE @/word-lists/{word_list}; POST @/preparation;
        POST @/cross-validation; POST @/comparison""",
    "administrator": """
        GET /admin; GET /metrics; PUT @; GET ~/installation; GET ~/backup; POST ~/restore;
        POST ~/chores/{chore}; GET ~/users; POST ~/users; PATCH ~/users/{user};
        POST ~/users/{user}/invitation; GET ~/audit; GET ~/usage; POST ~/shared/{label};
        PUT ~/shared/{label}; DELETE ~/shared/{label}""",
}
CALLS = {
    "outsider": "ListShared ListPublished ProcessPublicly",
    "viewer": """
        ListCorpora GetSetup ExportSentences ExportWithPredictions GetBatch ExportBatch
        ListRevisions ListQueue OpenSentence GetPrecedents GetLabels GetProgress GetRound
        ListRounds GetRun GetModel ListModels GetAnnotation ListAuxiliaries CompareAuxiliary
        ProcessText Search ListDocuments ListRewrites ListConstructions ListEntries
        ListLexiconVersions ListUnknownWords ListWordLists ExportRelease AnalyseCorpus
        GetValidation""",
    "annotator": """
        SubmitCorrections TakeSentences SaveSentence MarkSentence RedivideSentence GetAdvice
        EditLexicon""",
    "manager": """
        UpdateSettings ImportSentences ReviseTranscription ImportLexicon StartRound FinishRound
        RetryRound DrawGold TrainModel CancelTraining AddModel ClearBase EvaluateModel
        AnnotateCorpus SetAuxiliary RemoveAuxiliary Publish ImportDocuments Rewrite UndoRewrite
        SetConstruction RemoveConstruction BuildLexicon RestoreLexicon SetWordList RemoveWordList
        PrepareSentences CrossValidate""",
    "administrator": "CreateCorpus MeasureStorage MeasureTraining Share Unshare RecordChore",
    "services": """
        PlanShards PrepareTreebank ReserveGold GetPool CreateBatch SetPreannotation CloseBatch Draw
        Annotate Advise DescribeModel Score RateCorrections RunTraining StopTraining
        PrepareAuxiliaries DescribeEncoder JoinMembers Process FindGoldOnlyForms
        GatherCorrections SampleText Analyse""",
}
LEAST_FOR_ROUTE = {
    tuple(route.replace("@", "~/corpora/{corpus}").replace("~", "/api/v1").split()): role
    for role, routes in ROUTES.items()
    for route in routes.split(";")
}
LEAST_FOR_CALL = {call: role for role, calls in CALLS.items() for call in calls.split()}
METHODS = {
    method.name: (contract, getattr(module, method.input_type.name))
    for contract in (*SERVICES, "workbench", "evidence", "lexicon", "search")
    if (module := import_module(f"emenda_common.stubs.{contract}_pb2"))
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}
REFUSALS = (
    "access token is missing",
    "that you are a member of",
    "This needs the",
    "Only an admin",
    "Only Emenda",
)


def may(role, least):
    return least in ROLES and ROLES.index(role) >= ROLES.index(least)


def test_every_route_and_rpc_has_a_rule_and_a_line_in_the_tables():
    app = create_app(SimpleNamespace(provider=None))
    routes = [each for each in iter_route_contexts(app.routes) if each.path != "/static"]
    assert {(method, each.path) for each in routes for method in each.methods} == set(
        LEAST_FOR_ROUTE
    )
    assert sorted(each.name for each in routes) == sorted(access.ROUTES)
    assert set(METHODS) == set(LEAST_FOR_CALL) == set(access.CALLS)


def test_what_has_no_rule_is_refused_even_to_an_administrator():
    with pytest.raises(Forbidden):
        access.check_route(Actor("root", admin=True), "a_new_route", {})


@pytest.mark.parametrize("role", ROLES)
def test_each_route_admits_just_the_roles_that_it_should(laptop, name, role):
    for corpus in (name, f"{name}-other"):
        laptop.client.import_files(corpus, [file_of(ANSWERS[:1])])
    person = Person(laptop, f"{name}-other", "manager", admin=role == "administrator")
    if role in ("viewer", "annotator", "manager"):
        laptop.client.team.set_role(name, person.name, role)
    headers = FROM_A_PAGE | (
        {} if role == "anyone" else {"Authorization": f"Bearer {person.token}"}
    )
    values = {"corpus": name, "name": f"{name}@1", "number": "1"}
    wrong = []
    for (method, pattern), least in LEAST_FOR_ROUTE.items():
        path = re.sub(r"{(\w+)}", lambda match: values.get(match[1], "x"), pattern)
        # The backup of one small corpus, and not of all that the other tests have made.
        query = {"corpus": name} if path.endswith("backup") else {}
        response = laptop.http.request(method, path, headers=headers, params=query)
        to_sign_in = response.headers.get("location", "").startswith("/sign-in?next")
        refused = response.status_code in (401, 403, 404) and any(
            each in response.text for each in REFUSALS
        )
        if (to_sign_in or refused) == may(role, least) or response.status_code >= 500:
            wrong.append((method, pattern, response.status_code))
    assert wrong == []


@pytest.mark.parametrize("role", ROLES)
def test_each_rpc_admits_just_the_roles_that_it_should(separate, name, role):
    separate.client.import_files(name, [file_of(ANSWERS[:1])])
    addresses = {service: f"localhost:{port}" for service, port in separate.ports.items()}
    # Whoever is not signed in has no internal token either. A person's own token is not one.
    token = separate.token if role == "anyone" else separate.internal_token
    roles = {"other": Rank.MANAGER} | ({name: Rank[role.upper()]} if role in ROLES[2:5] else {})
    context = ACTOR.set(Actor("someone", role == "administrator", roles))
    wrong = []
    with closing(Services(Settings(addresses=addresses, internal_token=token))) as services:
        for call, (contract, message) in METHODS.items():
            values = {"corpus": name, "name": f"{name}@1", "annotator": "someone"}
            request = message(
                **{k: v for k, v in values.items() if k in message.DESCRIPTOR.fields_by_name}
            )
            try:
                getattr(getattr(services, contract), call)(request)
                refused = False
            except tuple(ERRORS) as error:
                refused = any(each in str(error) for each in (*REFUSALS, "INTERNAL_TOKEN"))
            if refused == may(role, LEAST_FOR_CALL[call]):
                wrong.append(call)
    ACTOR.reset(context)
    assert wrong == []


def test_members_learn_nothing_of_another_corpus_or_its_models(laptop, name):
    secret = f"{name}-secret"
    laptop.client.import_files(name, [file_of(ANSWERS[:1])])
    laptop.client.import_files(secret, [file_of(ANSWERS[:3])], status="corrected")
    laptop.client.configure(secret, {"training": {"epochs": 1, "min_steps": 1}})
    model = laptop.client.train(secret)["name"]
    manager = Person(laptop, name, "manager")
    client = manager.client
    assert ([each["name"] for each in client.corpora()], client.models()) == ([name], [])
    for ask in (
        client.corpus,
        client.models,
        lambda c: client.model(model.replace(secret, c)),
        lambda c: client.add_model(name, model.replace(secret, c)),
    ):
        messages = set()
        for corpus in (secret, "absent"):
            with pytest.raises(NotFound) as refusal:
                ask(corpus)
            messages.add(str(refusal.value).replace(corpus, ""))
        assert len(messages) == 1
    for page in ("/", f"/corpora/{name}/models"):
        assert secret not in manager.http.get(page).text

    laptop.client.team.share_model(name, model)
    assert client.add_model(name, f"@{name}", base=True)["name"] == f"{name}@from-{name}"
    laptop.client.team.unshare(name)
    assert client.start_round(name)["preannotated_by"] == f"{name}@from-{name}"
    used = next(each for each in laptop.client.team.usage() if each["name"] == secret)
    assert used["record_bytes"] == len(file_of(ANSWERS[:3])[1])
    assert used["blob_bytes"] > len(
        laptop.http.get(f"/api/v1/models/{model}/file", headers=laptop.bearer).content
    )
    assert used["training_runs"] == 1 and used["training_seconds"] > 0


def test_only_a_manager_gives_credit_to_someone_else(laptop, name):
    laptop.client.import_files(name, [file_of(ANSWERS[:1])])
    laptop.client.start_round(name)
    files = [file_of(ANSWERS[:1])]
    with pytest.raises(Forbidden):
        Person(laptop, name, "annotator").client.submit_files(name, files, annotator="another")
    Person(laptop, name, "manager").client.submit_files(name, files, annotator="another")
    assert laptop.client.history(name, ANSWERS[0].sent_id)[-1]["annotator"] == "another"


def test_a_wrong_token_is_refused(laptop):
    with pytest.raises(Unauthenticated), Client(laptop.url, "wrong", local=True) as client:
        client.corpora()
