"""Signing in at an OpenID Connect provider."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth
from fastapi import Request, Response

from emenda_common.errors import Unauthenticated, Unavailable
from emenda_common.settings import Settings, reveal

RETURN_PATH = "/sign-in/return"


class Identity(NamedTuple):
    subject: str
    name: str
    groups: list[str]


class Provider:
    """The authorisation code flow, with PKCE, a state and a nonce."""

    def __init__(self, settings: Settings) -> None:
        self.issuer = settings.oidc_issuer or ""
        self._groups_claim = settings.oidc_groups_claim
        self._return_url = (settings.public_url or "").rstrip("/") + RETURN_PATH
        self._client: Any = OAuth().register(
            "provider",
            client_id=settings.oidc_client_id,
            client_secret=reveal(settings.oidc_client_secret) or None,
            server_metadata_url=f"{self.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={"scope": settings.oidc_scopes, "code_challenge_method": "S256"},
        )

    async def begin(self, request: Request) -> Response:
        with _explained():
            response: Response = await self._client.authorize_redirect(request, self._return_url)
        return response

    async def finish(self, request: Request) -> Identity:
        with _explained():
            token = await self._client.authorize_access_token(request)
            if not (claims := dict(token.get("userinfo") or {})):
                raise Unauthenticated("The provider sent no ID token. Is `openid` in the scopes?")
            # Providers differ in whether the ID token holds more than the subject.
            incomplete = self._groups_claim not in claims or not _name_in(claims)
            if incomplete and "userinfo_endpoint" in self._client.server_metadata:
                claims = dict(await self._client.userinfo(token=token)) | claims
        groups = claims.get(self._groups_claim) or []
        listed = [str(each) for each in (groups if isinstance(groups, list) else [groups])]
        return Identity(str(claims["sub"]), _name_in(claims) or str(claims["sub"]), listed)


def _name_in(claims: dict[str, Any]) -> str:
    return str(claims.get("preferred_username") or claims.get("email") or claims.get("name") or "")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except AuthlibBaseError as error:
        raise Unauthenticated(f"Signing in did not succeed ({error.error}). Try again.") from None
    except httpx2.HTTPError as error:
        raise Unavailable(
            f"The sign-in provider does not answer: {type(error).__name__}."
        ) from None
