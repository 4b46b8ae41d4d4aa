import io
import json
import zipfile
from contextlib import closing

import httpx
import pytest

from emenda import Conflict, Forbidden, InputError, Unauthenticated
from installations import OneProcess, environment, run
from people import FROM_A_PAGE, PASSWORD, Person
from samples import ANSWERS, file_of


def sign_in(installation, name, password):
    with httpx.Client(base_url=installation.url, headers=FROM_A_PAGE, trust_env=False) as browser:
        return browser.post("/sign-in", json={"name": name, "password": password})


def test_disabling_ends_sign_ins_and_tokens_and_keeps_credit(installation, client, name):
    client.import_files(name, [file_of(ANSWERS[:1])])
    anna = Person(installation, name, "annotator")
    anna.save(ANSWERS[0])
    client.team.change_user(anna.name, disabled=True)
    assert sign_in(installation, anna.name, PASSWORD).status_code == 401
    client.team.change_user(anna.name, disabled=False)
    assert anna.http.get("/api/v1/me").status_code == 401
    with pytest.raises(Unauthenticated):
        anna.client.corpora()
    assert sign_in(installation, f" {anna.name.upper()}", PASSWORD).status_code == 200
    assert client.history(name, ANSWERS[0].sent_id)[-1]["annotator"] == anna.name


def test_a_token_is_revoked_by_its_owner_alone(laptop):
    anna, bruno = Person(laptop), Person(laptop)
    (token,) = anna.client.team.tokens()
    assert bruno.http.delete(f"/api/v1/me/tokens/{token['id']}").status_code == 404
    assert (
        laptop.http.get(
            "/api/v1/me", headers={"Authorization": f"Bearer {anna.http.cookies['emenda']}"}
        ).status_code
        == 401
    )
    anna.client.team.revoke_token(token["id"])
    with pytest.raises(Unauthenticated):
        anna.client.team.me()


def test_an_invitation_works_once_and_needs_a_fair_password(laptop, name):
    secret = laptop.client.team.add_user(name)["link"].partition("#")[2]
    with httpx.Client(base_url=laptop.url, headers=FROM_A_PAGE, trust_env=False) as browser:
        answers = [
            browser.post(
                "/invitation", json={"invitation": secret, "password": password}
            ).status_code
            for password in ("short", PASSWORD, PASSWORD)
        ]
    assert answers == [400, 200, 401]
    for taken in (name.upper(), "Administrator"):
        with pytest.raises(Conflict):
            laptop.client.team.add_user(taken)
    with pytest.raises(InputError):
        laptop.client.team.add_user("<b>")
    assert PASSWORD not in laptop.server.log.read_text() + json.dumps(laptop.client.team.audit())


def test_guessing_is_stopped_after_ten_tries(laptop):
    anna = Person(laptop)
    assert [sign_in(laptop, anna.name, "wrong").status_code for _ in range(11)] == [401] * 10 + [
        429
    ]
    assert sign_in(laptop, anna.name, PASSWORD).status_code == 429
    assert anna.http.get("/api/v1/me").status_code == 200


def test_a_new_password_ends_the_other_sign_ins(laptop):
    anna = Person(laptop)
    other = {"Cookie": f"emenda={sign_in(laptop, anna.name, PASSWORD).cookies['emenda']}"}
    anna.http.put(
        "/api/v1/me/password", json={"current": PASSWORD, "password": "another long one"}
    ).raise_for_status()
    assert (
        anna.http.get("/api/v1/me").status_code,
        laptop.http.get("/api/v1/me", headers=other).status_code,
    ) == (200, 401)


def test_another_site_cannot_make_a_browser_act(laptop, name):
    admin = Person(laptop, admin=True)
    cookie = {"Cookie": f"emenda={admin.http.cookies['emenda']}"}
    assert laptop.http.post(f"/api/v1/users?user={name}", headers=cookie).status_code == 403
    asking = {"Origin": "http://127.0.0.1:1", "Access-Control-Request-Method": "POST"}
    assert (
        "access-control-allow-origin"
        not in laptop.http.options("/api/v1/users", headers=asking).headers
    )
    for onward in ("//example.org", "/\\example.org", "https://example.org"):
        assert 'data-then="/"' in laptop.http.get("/sign-in", params={"next": onward}).text


def test_the_audit_log_has_changes_downloads_and_refusals(installation, client, name):
    client.import_files(name, [file_of(ANSWERS[:1])])
    anna, outsider = Person(installation, name, "annotator"), Person(installation)
    anna.client.export(name, io.BytesIO())
    with pytest.raises(Forbidden):
        anna.client.configure(name, {"seed": 2})
    outsider.http.delete(f"/api/v1/corpora/{name}/base")
    outsider.http.get(f"/api/v1/corpora/{name}/labels")
    url = f"/api/v1/corpora/{name}/settings?actor={anna.name}"
    installation.http.patch(url, json={"seed": 3}, headers=installation.bearer)
    entries = client.team.audit(name)
    assert [(each["actor"], each["action"], each["status"]) for each in reversed(entries)] == [
        ("administrator", "import_sentences", 200),
        ("administrator", "set_member", 200),
        (anna.name, "export_sentences", 200),
        (anna.name, "change_settings", 403),
        ("administrator", "change_settings", 200),
    ]
    assert entries[0]["details"] == {"actor": anna.name, "settings": {"seed": 3}}
    assert (outsider.name, "get_labels") in [
        (each["actor"], each["action"]) for each in client.team.audit()
    ]


def test_a_whole_backup_brings_accounts_back_without_their_secrets(tmp_path):
    with closing(OneProcess(tmp_path / "old")) as old, closing(OneProcess(tmp_path / "new")) as new:
        old.client.import_files("c", [file_of(ANSWERS[:1])])
        anna = Person(old, "c", "manager")
        old.client.backup(whole := io.BytesIO())
        records = zipfile.ZipFile(whole).read("records.sqlite")
        assert b"argon2" not in records and anna.name.encode() in records
        whole.seek(0)
        new.client.restore(whole)
        assert new.client.team.members("c") == old.client.team.members("c") != []
        assert sign_in(new, anna.name, PASSWORD).status_code == 401
        assert "/invitation#" in new.client.team.invite(anna.name)["link"]

        # A sign-in with the installation's token ends when the token is changed.
        cookie = {
            "Cookie": f"emenda={old.http.get(f'/sign-in?token={old.token}').cookies['emenda']}"
        }
    with closing(OneProcess(tmp_path / "old")) as again:
        assert again.http.get("/api/v1/me", headers=cookie).status_code == 401


def test_the_commands_credit_an_account_by_its_own_name(laptop, name, tmp_path):
    laptop.client.import_files(name, [file_of(ANSWERS[:1])])
    laptop.client.start_round(name)
    anna = Person(laptop)
    laptop.run("user", "role", name, anna.name, "annotator")
    (file := tmp_path / "done.conllu").write_text(ANSWERS[0].to_conllu(), encoding="utf-8")
    run("round", "submit", name, file, env=environment(url=laptop.url, token=anna.token))
    assert laptop.client.history(name, ANSWERS[0].sent_id)[-1]["annotator"] == anna.name
    latest = laptop.run("audit", name).stdout.decode().splitlines()[1]
    assert latest.split()[2:4] == [anna.name, "submit_corrections"]
