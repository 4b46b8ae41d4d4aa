"""`emenda user`, `emenda token`, `emenda audit` and `emenda usage`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import typer

from emenda.commands.options import AsJson, Name, group, server
from emenda.terminal import say, show, table

app = group("Manage people's accounts and roles.")
token_app = group("Make and revoke your own API tokens.")
_User = Annotated[str, typer.Argument(help="The person's name.", metavar="USER")]


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the accounts."""
    with server() as client:
        users = client.team.users()
    rows = [
        [
            user["name"],
            "local" if user["local"] else "provider",
            "disabled" if user["disabled"] else "administrator" * user["admin"],
            _moment(user["signed_in_at"]),
        ]
        for user in users
    ]
    header = ["User", "Account", "", "Last sign-in (UTC)"]
    show(as_json, {"users": users}, lambda: table(header, rows, text_columns=4))


@app.command()
def add(
    user: _User,
    admin: Annotated[bool, typer.Option("--admin", help="Make them an administrator.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a local account, and print the link with which to choose its password."""
    with server() as client:
        _show_link(client.team.add_user(user, admin=admin), as_json)


@app.command()
def invite(user: _User, as_json: AsJson = False) -> None:
    """Print a new link with which to choose a password."""
    with server() as client:
        _show_link(client.team.invite(user), as_json)


@app.command()
def disable(user: _User) -> None:
    """End someone's sign-ins and tokens, and refuse new ones. Their work keeps their name."""
    with server() as client:
        client.team.change_user(user, disabled=True)


@app.command()
def enable(user: _User) -> None:
    """Let someone who was disabled sign in again."""
    with server() as client:
        client.team.change_user(user, disabled=False)


@app.command()
def admin(
    user: _User,
    remove: Annotated[bool, typer.Option("--remove", help="Take it away instead.")] = False,
) -> None:
    """Make someone an administrator."""
    with server() as client:
        client.team.change_user(user, admin=not remove)


@app.command()
def role(
    name: Name,
    user: _User,
    role: Annotated[
        Literal["viewer", "annotator", "manager", "none"],
        typer.Argument(metavar="ROLE", help="`viewer`, `annotator`, `manager` or `none`."),
    ],
    is_group: Annotated[
        bool, typer.Option("--group", help="USER is a group at the provider.")
    ] = False,
) -> None:
    """Give someone a role in a corpus."""
    with server() as client:
        client.team.set_role(name, user, None if role == "none" else role, group=is_group)


@app.command()
def members(name: Name, as_json: AsJson = False) -> None:
    """List a corpus's members."""
    with server() as client:
        found = client.team.members(name)
    rows = [[each["user"] or f"{each['group']} (group)", each["role"]] for each in found]
    show(as_json, {"members": found}, lambda: table(["Member", "Role"], rows, text_columns=2))


@token_app.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List your tokens."""
    with server() as client:
        tokens = client.team.tokens()
    rows = [[each["id"], each["label"], _moment(each["expires_at"])] for each in tokens]
    show(
        as_json,
        {"tokens": tokens},
        lambda: table(["ID", "For", "Ends (UTC)"], rows, text_columns=3),
    )


@token_app.command()
def create(
    label: Annotated[str, typer.Argument(help="What it is for.")],
    days: Annotated[int, typer.Option(help="How long it lasts.")] = 365,
    as_json: AsJson = False,
) -> None:
    """Print a new token, which has your roles."""
    with server() as client:
        made = client.team.create_token(label, days=days)
    show(as_json, made, lambda: made["token"])


@token_app.command()
def revoke(token_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """End one of your tokens."""
    with server() as client:
        client.team.revoke_token(token_id)


def audit(
    name: Annotated[str | None, typer.Argument(help="Only this corpus's.")] = None,
    offset: Annotated[int, typer.Option(min=0, help="Leave out so many of the latest.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Show the latest hundred entries of the audit log."""
    with server() as client:
        entries = client.team.audit(name, offset=offset)
    rows = [
        [
            _moment(each["at"]),
            each["actor"],
            each["action"] + " (refused)" * (each["status"] >= 400),
            each["corpus"],
            ", ".join(f"{key}={value!r}" for key, value in each["details"].items()),
        ]
        for each in entries
    ]
    header = ["When (UTC)", "Who", "What", "Corpus", "Details"]
    show(as_json, {"entries": entries}, lambda: table(header, rows, text_columns=5))


def usage(as_json: AsJson = False) -> None:
    """Show each corpus's storage and training time."""
    with server() as client:
        corpora = client.team.usage()
    rows = [
        [
            each["name"],
            *(f"{each[kind] / 1e6:,.1f}" for kind in ("record_bytes", "blob_bytes")),
            each["training_runs"],
            f"{each['training_seconds'] / 60:,.1f}",
        ]
        for each in corpora
    ]
    header = ["Corpus", "Records (MB)", "Blobs (MB)", "Training runs", "Minutes"]
    show(as_json, {"corpora": corpora}, lambda: table(header, rows, text_columns=1))


def _show_link(invited: Mapping[str, Any], as_json: bool) -> None:
    say(f"Send {invited['name']} this link. It works once, for seven days.")
    show(as_json, invited, lambda: invited["link"])


def _moment(time: str | None) -> str:
    return (time or "")[:19].replace("T", " ")
