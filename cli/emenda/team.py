"""The client's calls about people, and about what all corpora share: `client.team`."""

from emenda.transport import File, Transport, route
from emenda.waiting import Json
from emenda_common.vocabulary import Role


class Team:
    def __init__(self, http: Transport) -> None:
        self._call = http.call

    def me(self) -> Json:
        return dict(self._call("GET", "me"))

    def users(self) -> list[Json]:
        return list(self._call("GET", "users")["users"])

    def add_user(self, user: str, *, admin: bool = False) -> Json:
        """Make a local account. Its `link` lets the person choose a password."""
        return dict(self._call("POST", "users", user=user, admin=admin))

    def invite(self, user: str) -> Json:
        return dict(self._call("POST", route("users", user, "invitation")))

    def change_user(
        self, user: str, *, admin: bool | None = None, disabled: bool | None = None
    ) -> Json:
        return dict(self._call("PATCH", route("users", user), admin=admin, disabled=disabled))

    def members(self, corpus: str) -> list[Json]:
        return list(self._call("GET", route("corpora", corpus, "members"))["members"])

    def set_role(self, corpus: str, name: str, role: Role | None, *, group: bool = False) -> None:
        """Give a user, or a `group` of the sign-in provider's, a role. None takes it away."""
        holder = {"group" if group else "user": name}
        self._call(
            "PUT" if role else "DELETE", route("corpora", corpus, "members"), role=role, **holder
        )

    def tokens(self) -> list[Json]:
        return list(self._call("GET", "me/tokens")["tokens"])

    def create_token(self, label: str, *, days: int | None = None) -> Json:
        return dict(self._call("POST", "me/tokens", label=label, days=days))

    def revoke_token(self, token_id: str) -> None:
        self._call("DELETE", route("me", "tokens", token_id))

    def audit(self, corpus: str | None = None, *, offset: int = 0) -> list[Json]:
        """A hundred entries, the latest first."""
        path = route("corpora", corpus, "audit") if corpus else "audit"
        return list(self._call("GET", path, offset=offset)["entries"])

    def usage(self) -> list[Json]:
        return list(self._call("GET", "usage")["corpora"])

    def shared(self) -> list[Json]:
        return list(self._call("GET", "shared")["shared"])

    def share_model(self, label: str, model: str) -> Json:
        """Offer one corpus's model to every corpus, as `@label`."""
        return dict(self._call("PUT", route("shared", label), model=model))

    def share_file(self, label: str, file: File, *, encoder: bool = False) -> Json:
        """Offer a model file, or the zip of an `encoder`'s folder, as `@label`."""
        return dict(self._call("POST", route("shared", label), files=[file], encoder=encoder))

    def unshare(self, label: str) -> None:
        self._call("DELETE", route("shared", label.removeprefix("@")))
