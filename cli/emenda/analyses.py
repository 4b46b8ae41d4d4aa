"""The client's calls for analyses and the report: `client.analyses`."""

from emenda.transport import Transport


class Analyses:
    def __init__(self, http: Transport) -> None:
        self._http = http
