"""People with accounts of their own, who use the HTTP API as the editor does."""

import secrets
from itertools import count

import httpx

import emenda
from emenda_treebank.sentence import Sentence

PASSWORD = "correct horse battery"
FROM_A_PAGE = {"X-Emenda-Page": "1"}


class Person:
    def __init__(self, installation, corpus=None, role=None, *, admin=False):
        self.name, self.corpus = f"p{secrets.token_hex(4)}", corpus
        link = installation.client.team.add_user(self.name, admin=admin)["link"]
        self.http = httpx.Client(
            base_url=installation.url, headers=FROM_A_PAGE, trust_env=False, timeout=60
        )
        chosen = {"invitation": link.partition("#")[2], "password": PASSWORD}
        self.http.post("/invitation", json=chosen).raise_for_status()
        self.token = self.http.post("/api/v1/me/tokens?label=tests").json()["token"]
        self.client = emenda.Client(installation.url, self.token, local=True)
        self._sequence = count(1)
        if role:
            installation.client.team.set_role(corpus, self.name, role)

    def call(self, path, body=None, *, status=200, **query):
        url = f"/api/v1/corpora/{self.corpus}/{path}"
        response = self.http.request(
            "GET" if body is None else "POST", url, json=body, params=query
        )
        assert response.status_code == status, response.text
        return response.json()

    def open(self, sent_id, **query):
        opened = self.call("sentence", sent_id=sent_id, **query)
        return opened | {"sentence": Sentence.from_conllu(opened["conllu"])}

    def take(self, queue="round-1", count=1, **more):
        return self.call(f"queues/{queue}/takings", {"count": count, **more})["sent_ids"]

    def queue(self, queue="round-1"):
        return {
            each["sent_id"]: each["state"] for each in self.call(f"queues/{queue}")["sentences"]
        }

    def save(self, sentence, kind="done", *, status=200, **more):
        """By default, in a new stint and on the latest revision."""
        adjudicating = more.get("adjudicating", False)
        if "based_on" not in more:
            more["based_on"] = self.open(sentence.sent_id, adjudicating=adjudicating)["standing"][
                "revision"
            ]
        body = {
            "sent_id": sentence.sent_id,
            "conllu": sentence.to_conllu(),
            "kind": kind,
            "stint": secrets.token_hex(8),
            "sequence": next(self._sequence),
        }
        return self.call("sentence/saves", body | more, status=status)

    def mark(self, sent_id, mark, *, status=200, **more):
        return self.call(
            "sentence/marks", {"sent_id": sent_id, "mark": mark, **more}, status=status
        )

    def redivide(self, sent_id, word, *, status=200):
        body = {
            "sent_id": sent_id,
            "word": word,
            "based_on": self.open(sent_id)["standing"]["revision"],
        }
        answer = self.call("sentence/redivisions", body, status=status)
        return answer.get("successors") or answer["error"]
