import json
import re
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

import emenda
from browser.screens import assert_accessible, open_editor, press
from installations import OneProcess, Process, free_port, listening, until
from needs import node_module
from people import PASSWORD, Person
from samples import ANSWERS, bare, changed, file_of


@pytest.fixture(scope="module")
def institution(tmp_path_factory):
    node_module("oidc-provider")
    folder, port, own_port = tmp_path_factory.mktemp("oidc"), free_port(), free_port()
    url = f"http://127.0.0.1:{own_port}"
    script = Path(__file__).with_name("provider.js")
    provider = Process(
        ["node", script, port, f"{url}/sign-in/return", folder / "people"], folder / "log"
    )
    settings = {"oidc_client_secret": "secret", "oidc_admin_group": "it", "public_url": url}
    try:
        with closing(
            OneProcess(folder, own_port, oidc_issuer=f"http://127.0.0.1:{port}", **settings)
        ) as own:
            until(lambda: listening(port))
            for corpus in ("letters", "charters"):
                own.client.import_files(corpus, [file_of(ANSWERS[:1])])
            own.client.team.set_role("letters", "latinists", "annotator", group=True)
            yield own
    finally:
        provider.kill()


def sign_in(institution, window, login, start="/", **claims):
    (institution.folder / "people").write_text(json.dumps({login: claims}))
    page = window(institution, signed_in=False)
    page.goto(start)
    page.get_by_role("link", name="Sign in at your institution").click()
    page.get_by_placeholder("Enter any login").fill(login)
    page.get_by_placeholder("and password").fill("any")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()
    page.wait_for_url(f"{institution.url}/**")
    return page


def me(page):
    return page.request.get("/api/v1/me").json()


def test_a_new_person_has_no_access(institution, window):
    page = sign_in(institution, window, "u1", preferred_username="New Person", groups=["staff"])
    expect(page.locator("main")).to_contain_text("not a member of any corpus")
    assert me(page) == {"name": "new-person", "admin": False, "roles": {}, "account": True}


def test_groups_give_roles_and_follow_the_provider(institution, window):
    page = sign_in(
        institution, window, "u2", "/corpora/letters", email="u2@example.org", groups=["latinists"]
    )
    expect(page.get_by_role("heading", level=1)).to_have_text("letters")
    assert me(page)["roles"] == {"letters": "annotator"}
    assert page.request.get("/api/v1/corpora/charters").status == 404
    again = sign_in(institution, window, "u2", email="renamed@example.org", groups=["it"])
    assert (
        me(again)
        == me(page)
        == {"name": "u2@example.org", "admin": True, "roles": {}, "account": True}
    )


def test_a_name_at_the_provider_takes_over_no_account(institution, window):
    local = Person(institution, admin=True)
    for login, name in (("u3", local.name), ("u4", "administrator")):
        seen = me(sign_in(institution, window, login, preferred_username=name))
        assert (seen["name"], seen["admin"]) == (f"{name}-2", False)


def test_a_disabled_person_cannot_come_back_through_the_provider(institution, window):
    page = sign_in(institution, window, "u5", preferred_username="leaver", groups=["latinists"])
    page.goto("/account")
    page.get_by_label("What it is for").fill("scripts")
    page.get_by_role("button", name="Make a token").click()
    client = emenda.Client(
        institution.url, page.get_by_label("Copy this").input_value(), local=True
    )
    assert [each["name"] for each in client.corpora()] == ["letters"]
    institution.client.team.change_user("leaver", disabled=True)
    assert page.request.get("/api/v1/me").status == 401
    with pytest.raises(emenda.Unauthenticated):
        client.corpora()
    expect(sign_in(institution, window, "u5").locator("main")).to_contain_text(
        "account is disabled"
    )


def test_a_return_that_this_browser_did_not_begin_is_refused(institution):
    assert institution.http.get("/sign-in/return?code=x&state=y").status_code == 401
    assert "emenda" not in institution.http.cookies


def test_a_local_account_is_made_invited_and_given_a_role(laptop, window, name):
    laptop.client.import_files(name, [file_of(ANSWERS[:1])])
    admin, newcomer = window(laptop), window(laptop, signed_in=False)
    admin.goto("/admin")
    admin.get_by_label("Name", exact=True).fill(name)
    admin.get_by_role("button", name="Add a local account").click()
    newcomer.goto(admin.get_by_label("Copy this").input_value())
    assert_accessible(newcomer)
    newcomer.get_by_label("Choose a password").fill(PASSWORD)
    newcomer.keyboard.press("Enter")
    expect(newcomer.locator("main")).to_contain_text("not a member of any corpus")
    admin.goto(f"/corpora/{name}/team")
    admin.get_by_label("User").fill(name.upper())
    admin.get_by_role("button", name="Give the role").click()
    expect(admin.locator("#members")).to_contain_text(name)
    newcomer.get_by_role("button", name="Sign out").click()
    newcomer.wait_for_url("**/sign-in")
    newcomer.goto(f"/corpora/{name}")
    for password in ("wrong", PASSWORD):
        newcomer.get_by_label("Name").fill(name)
        newcomer.get_by_label("Password").fill(password)
        newcomer.keyboard.press("Enter")
        if password != PASSWORD:
            expect(newcomer.get_by_role("alert")).to_contain_text("is wrong")
            assert_accessible(newcomer)
    expect(newcomer.get_by_role("heading", level=1)).to_have_text(name)


def test_a_revised_transcription_is_previewed_and_then_applied(laptop, window, name):
    laptop.client.import_files(name, [file_of(ANSWERS[:2])], status="corrected")
    file, content = file_of(bare([changed(ANSWERS[0], 2, form="<table>"), ANSWERS[1]]))
    page = window(laptop)
    page.goto(f"/corpora/{name}/data")
    page.get_by_label("Revised file").set_input_files(
        {"name": file, "mimeType": "text/plain", "buffer": content}
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.locator(".differences ins")).to_have_text("<table>")
    assert laptop.client.corpus(name)["review"]["sentences"] == 0
    page.get_by_role("button", name="Apply them").click()
    page.get_by_role("link", name="Review").click()
    expect(page.locator("#text")).to_contain_text("On the <table>, two")


def test_raw_text_is_previewed_with_the_settings_typed_on_the_page(laptop, window, name):
    laptop.client.import_files(
        name, [file_of(ANSWERS[:1])], settings={"text": {"multiword_tokens": {"x": "y z"}}}
    )
    page = window(laptop)
    page.goto(f"/corpora/{name}/settings")
    for label, value, section in (
        ("Multiword tokens", "mecum=me cum", "text"),
        ("Supplied", "[*]", "text editorial"),
    ):
        page.get_by_label(re.compile(rf"^\s*{label}")).fill(value)
        page.get_by_role("button", name=f"Save {section}", exact=True).click()
        expect(page.locator("section", has_text=label).locator(".report")).to_have_text("Saved.")
    assert laptop.client.corpus(name)["settings"]["text"]["multiword_tokens"] == {"mecum": "me cum"}
    page.goto(f"/corpora/{name}/data")
    page.get_by_label(re.compile("^Files")).set_input_files(
        {"name": "a.txt", "mimeType": "text/plain", "buffer": b"Ve[n]i mecum."}
    )
    page.get_by_role("button", name="See how they are read").click()
    expect(page.locator(".previewed span")).to_have_text(["Veni", "me", "cum", "."])
    assert laptop.client.corpus(name)["unannotated"]["sentences"] == 1


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_page_has_a_serious_accessibility_finding(laptop, window, batch, scheme):
    page = window(laptop, Person(laptop, admin=True))
    page.emulate_media(color_scheme=scheme)
    own = [f"/corpora/{batch}{part}" for part in ("", "/data", "/models", "/settings", "/team")]
    for path in ["/", "/account", "/admin", "/corpora/none", *own][
        :: 1 if scheme == "light" else 4
    ]:
        page.goto(path)
        assert_accessible(page)
    open_editor(page, batch)
    press(page, "h", "0", "Space")
    for key in ("Home", "r", "?", "q", "u")[: 5 if scheme == "light" else 2]:
        press(page, key)
        page.wait_for_timeout(100)
        assert_accessible(page)
        press(page, "Escape")
