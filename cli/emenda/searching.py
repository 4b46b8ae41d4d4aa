"""The client's calls for search and rewrites: `client.search`."""

from emenda.transport import Transport


class Searching:
    def __init__(self, http: Transport) -> None:
        self._http = http
