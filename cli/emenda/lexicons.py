"""The client's calls about lexicons and word lists: `client.lexicon`."""

from emenda.transport import Transport


class Lexicons:
    def __init__(self, http: Transport) -> None:
        self._http = http
