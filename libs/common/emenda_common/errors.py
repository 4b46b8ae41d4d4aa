"""The errors that cross a service's boundary. Each message is written for the person."""

from emenda_treebank.errors import InputError


class NotFound(Exception):
    """There is no such corpus, round, model or sentence."""


class Conflict(Exception):
    """The request is sound, but not in the state that things are in."""


class Unavailable(Exception):
    """Something is down or busy. The same request can succeed later."""


class Unauthenticated(Exception):
    """The credential is missing or wrong."""


class Forbidden(Exception):
    """The person's role does not allow it."""


class TooMany(Exception):
    """There were too many attempts. Later ones may be let through."""


class Failure(Exception):
    """A fault of the installation's, not of the request."""


ERRORS: dict[type[Exception], tuple[str, int]] = {
    InputError: ("INVALID_ARGUMENT", 400),
    Unauthenticated: ("UNAUTHENTICATED", 401),
    Forbidden: ("PERMISSION_DENIED", 403),
    NotFound: ("NOT_FOUND", 404),
    Conflict: ("FAILED_PRECONDITION", 409),
    TooMany: ("RESOURCE_EXHAUSTED", 429),
    Failure: ("INTERNAL", 500),
    Unavailable: ("UNAVAILABLE", 503),
}
"""Each error's gRPC and HTTP status."""
