"""`emenda search`, and the commands that go with it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from emenda.commands import rewrite
from emenda.commands.options import AsJson, Name, Out, files_at, group, server
from emenda.output import output
from emenda.terminal import counted, say, say_notes, show, table
from emenda_common.errors import NotFound
from emenda_treebank.errors import InputError

document_app = group("Join metadata to a corpus's documents, to search by.")
construction_app = group("Keep requests under titles, for search and error analysis.")
_Title = Annotated[str, typer.Argument(help="The construction's title.")]
_CONTEXT = 40


def register(app: typer.Typer) -> None:
    """Add them to `emenda`."""
    app.command()(search)
    app.add_typer(rewrite.app, name="rewrite")
    app.add_typer(document_app, name="document")
    app.add_typer(construction_app, name="construction")


def search(
    name: Name,
    request: Annotated[
        str, typer.Argument(help="In Grew's syntax, or a construction's title.", show_default=False)
    ] = "",
    word: Annotated[str, typer.Option(help="A form, in any case. * is any letters.")] = "",
    lemma: Annotated[str, typer.Option(help="A lemma. | separates alternatives.")] = "",
    tag: Annotated[str, typer.Option(help="A universal tag.")] = "",
    feature: Annotated[str, typer.Option(help="Features, like Case=Gen,Number=Plur.")] = "",
    relation: Annotated[str, typer.Option(help="The word's relation to its head.")] = "",
    head: Annotated[str, typer.Option(help="The lemma of the word's head.")] = "",
    status: Annotated[str, typer.Option(help="Only such sentences, like corrected|gold.")] = "",
    by: Annotated[str | None, typer.Option(help="Count by this, like X.lemma or decade.")] = None,
    only: Annotated[str | None, typer.Option("--group", help="List one group's hits.")] = None,
    offset: Annotated[int, typer.Option(help="Hits to skip.")] = 0,
    limit: Annotated[int, typer.Option(help="Hits to list.")] = 50,
    as_csv: Annotated[bool, typer.Option("--csv", help="Write all hits or counts as CSV.")] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Search a corpus's corrected, gold, predicted and unannotated sentences."""
    from emenda_treebank.search.simple import simple_request

    common = simple_request(
        word=word,
        lemma=lemma,
        tag=tag,
        feature=feature,
        relation=relation,
        head=head,
        status=status,
    )
    if not (request or common):
        raise InputError("Give a request, or an option such as --word or --lemma.")
    if only is not None and not by:
        raise InputError("--group names a value of --by. Give that too.")
    counting = bool(by) and only is None
    with server() as client:
        if request and "{" not in request:
            request = _construction(client.search.constructions(name), request)
        request = "\n".join(filter(None, (request, common)))
        if not (as_csv or out):
            found = client.search.find(name, request, by=by, group=only, offset=offset, limit=limit)
        else:
            with output(out) as file:
                client.search.export(name, request, file, by=by, group=only, groups=counting)
            return
    say_notes(found["notes"])
    show(as_json, found, lambda: _groups(found, by or "") if counting else _concordance(found))
    statuses = ", ".join(f"{hits:,} {status}" for status, hits in found["hits_by_status"].items())
    say(
        f"{counted(found['hits'], 'hit')}{f' ({statuses})' * bool(statuses)} in "
        f"{counted(found['sentences'], 'sentence')} of {counted(found['documents'], 'document')}; "
        f"{counted(found['searched_words'], 'word')} searched."
    )
    listed, total = ("groups", "group_count") if counting else ("concordance", "hits")
    if len(found[listed]) < found[total]:
        say(f"{len(found[listed]):,} of {found[total]:,} are listed. --csv writes all.")


def _construction(constructions: list[dict[str, Any]], title: str) -> str:
    from emenda_treebank.sentence import compose

    for each in constructions:
        if each["title"] == compose(title):
            return str(each["request"])
    raise NotFound(
        f"{title!r} is neither a request like 'pattern {{ X [upos=NOUN] }}' nor the title of a "
        "construction. To find a word, use --word."
    )


def _groups(found: Mapping[str, Any], by: str) -> str:
    rows = [
        [each["value"] or "(none)", each["hits"]]
        + ([each["words"], f"{each['per_thousand']:.2f}"] if each["words"] else [])
        for each in found["groups"]
    ]
    return table([by, "Hits", "Words", "Per 1,000"][: len(rows[0]) if rows else 2], rows)


def _concordance(found: Mapping[str, Any]) -> str:
    from rich.cells import cell_len

    hits = found["concordance"]
    width = max((cell_len(hit["left"][-_CONTEXT:]) for hit in hits), default=0)
    rows = []
    for hit in hits:
        left, right = hit["left"][-_CONTEXT:], hit["right"][:_CONTEXT]
        keyword = f"[{hit['keyword']}]" if hit["keyword"] else ""
        line = " " * (width - cell_len(left)) + left + keyword + right
        rows.append([hit["sent_id"], hit["document"], hit["status"], line])
    return table(["Sentence", "Document", "Status", "In context"], rows, text_columns=4)


@document_app.command("import")
def import_documents(
    name: Name,
    file: Annotated[Path, typer.Argument(help="CSV, TSV or .xlsx, with a document a row.")],
    replace: Annotated[bool, typer.Option("--replace", help="Drop earlier tables.")] = False,
    id_column: Annotated[str | None, typer.Option(help="If not `document` or `id`.")] = None,
    date_column: Annotated[str | None, typer.Option(help="If not `date`.")] = None,
    as_json: AsJson = False,
) -> None:
    """Join a table of metadata to the documents, by their IDs."""
    if file.is_dir():
        raise InputError(f"{file} is a folder. Give a file's name.")
    with server() as client:
        report = client.search.import_documents(
            name, files_at([file])[0], replace=replace, id_column=id_column, date_column=date_column
        )
    say_notes(report["notes"])
    said = f"Joined {report['joined']:,} of {counted(report['rows'], 'row')}."
    keys = f" Search by: {', '.join(report['keys'])}." * bool(report["keys"])
    show(as_json, report, lambda: said + keys)


@document_app.command("list")
def list_documents(name: Name, as_json: AsJson = False) -> None:
    """List a corpus's documents, with their metadata."""
    with server() as client:
        found = client.search.documents(name)
    say_notes(found["notes"])
    keys = found["keys"]
    rows = (
        [each["id"], *(each["metadata"].get(key, "") for key in keys), each["size"]["words"]]
        for each in found["documents"]
    )
    show(
        as_json,
        found,
        lambda: table(["Document", *keys, "Words"], rows, text_columns=1 + len(keys)),
    )


@construction_app.command("set")
def set_construction(
    name: Name, title: _Title, request: Annotated[str, typer.Argument(help="In Grew's syntax.")]
) -> None:
    """Keep a request under a title."""
    with server() as client:
        say_notes(client.search.set_construction(name, title, request)["notes"])


@construction_app.command("list")
def list_constructions(name: Name, as_json: AsJson = False) -> None:
    """List a corpus's constructions."""
    with server() as client:
        found = client.search.constructions(name)
    rows = [[each["title"], " ".join(each["request"].split())] for each in found]
    show(
        as_json, {"constructions": found}, lambda: table(["Title", "Request"], rows, text_columns=2)
    )


@construction_app.command("remove")
def remove_construction(name: Name, title: _Title) -> None:
    """Forget a construction."""
    with server() as client:
        client.search.remove_construction(name, title)
