"""Single sign-on in Chromium, against a real provider."""

import threading
from types import SimpleNamespace

import httpx2
import pytest
import uvicorn
from fastapi.testclient import TestClient
from playwright.sync_api import expect
from pydantic import SecretStr

from inkgate.console.app import create_app
from inkgate.console.viewer import COOKIE
from inkgate.errors import Forbidden
from inkgate.local.ports import Ports
from inkgate.operations.access.operators import add_operator, logged_in, remove_operator
from inkgate.operations.access.sign_on import sign_on
from inkgate.operations.actor import Actor
from inkgate.runtime.profile import load_profile
from inkgate.runtime.settings import Settings
from inkgate.store.schema import prepare_store
from inkgate.store.tables import Role
from inkgate.store.work import Store
from support.counter import ADMIN
from support.provider import started_provider
from support.servers import eventually

pytestmark = pytest.mark.xdist_group("sign-on")


@pytest.fixture(scope="module")
def bank(servers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sign-on")
    port = Ports(folder / "ports.json").claim("console")
    url = f"http://127.0.0.1:{port}"
    with started_provider(folder) as provider:
        settings = provider.add_client(f"{url}/sign-on/callback") | servers.stores("sqlite")
        store = prepare_store(Settings(data_dir=folder / "data", console_url=url, **settings))
        app = create_app(store, load_profile(store.settings))
        console = uvicorn.Server(uvicorn.Config(app, port=port, log_level="warning"))
        threading.Thread(target=console.run, daemon=True).start()
        eventually(lambda: console.started)
        yield SimpleNamespace(provider=provider, store=store, url=url)
        console.should_exit = True


@pytest.fixture
def page(browser, bank):
    with browser.new_context(base_url=bank.url) as context:
        context.set_default_timeout(120_000)
        yield context.new_page()


def sign_on_as(page, bank, name, roles, sites):
    """Returns the address that the provider sent the browser back to."""
    password = bank.provider.add_user(name, roles, sites)
    page.goto("/login")
    page.get_by_role("link", name="single sign-on").click()
    page.locator("#username").fill(name)
    page.locator("#password").fill(password)
    page.keyboard.press("Enter")
    page.get_by_role("checkbox").last.wait_for()
    for scope in page.locator("input[type=checkbox]:enabled").all():
        scope.check()
    page.get_by_role("button", name="Grant access").click()
    with page.expect_request(f"{bank.url}/sign-on/callback?*") as back:
        page.get_by_role("button", name="Continue").click()
    page.wait_for_url(f"{bank.url}/**")
    return back.value.url


def actor_of(page, bank):
    cookies = {each["name"]: each["value"] for each in page.context.cookies()}
    return logged_in(bank.store, cookies.get(COOKIE, ""))


def test_an_operator_gets_the_claimed_sites_and_nothing_of_a_local_namesake(page, bank):
    add_operator(bank.store, ADMIN, "clerk", Role.ADMINISTRATOR, [])
    callback = sign_on_as(page, bank, "clerk", ["staff", "inkgate-operator"], ["north", "harbour"])
    expect(page.get_by_role("heading", name="Alerts")).to_be_visible()
    assert sorted(actor_of(page, bank).sites) == ["harbour", "north"]
    remove_operator(bank.store, ADMIN, "clerk")
    assert (page.goto(callback).status, actor_of(page, bank)) == (403, None)


@pytest.fixture
def userinfo_calls(monkeypatch):
    """Each is refused, as AD FS does."""
    calls, send = [], httpx2.AsyncHTTPTransport.handle_async_request

    async def refuse_userinfo(transport, request):
        if request.url.path.endswith("/userinfo"):
            calls.append(request)
            return httpx2.Response(401)
        return await send(transport, request)

    monkeypatch.setattr(httpx2.AsyncHTTPTransport, "handle_async_request", refuse_userinfo)
    return calls


def test_a_complete_token_needs_no_userinfo(page, bank, userinfo_calls):
    sign_on_as(page, bank, "chief", ["inkgate-administrator"], [])
    assert (actor_of(page, bank).is_administrator, userinfo_calls) == (True, [])


def test_someone_who_lacks_a_claim_is_told_which(page, bank, userinfo_calls):
    sign_on_as(page, bank, "visitor", ["inkgate-operator"], [])
    expect(page.get_by_role("alert")).to_contain_text("visitor has no access here")
    expect(page.get_by_role("alert")).to_contain_text("gave no claim sites")
    assert (actor_of(page, bank), len(userinfo_calls)) == (None, 1)


def test_only_the_settings_name_a_proxy(bank, monkeypatch):
    def status(store):
        with TestClient(create_app(store, load_profile(store.settings))) as console:
            return console.get("/sign-on", follow_redirects=False).status_code

    # The console is no proxy, so whatever is sent there fails.
    monkeypatch.setenv("http_proxy", bank.url)
    monkeypatch.setenv("no_proxy", "")
    assert status(bank.store) == 303
    proxied = bank.store.settings.model_copy(update={"oidc_proxy_url": SecretStr(bank.url)})
    assert status(Store(proxied)) == 503


def test_sites_may_be_numbers_and_too_many_groups_are_explained(tmp_path):
    store = prepare_store(Settings(data_dir=tmp_path, oidc_roles_claim="groups"))
    claims = {"sub": "1", "preferred_username": "a", "sites": [412, "north", True]}
    secret = sign_on(store, claims | {"groups": ["inkgate-operator"]})
    assert logged_in(store, secret).sites == ("412", "north")
    with pytest.raises(Forbidden, match="groups overage"):
        sign_on(store, claims | {"_claim_names": {"groups": "src1"}})


def test_an_answer_needs_this_browsers_state_and_a_code_that_the_provider_knows(bank):
    with httpx2.Client(base_url=bank.url, trust_env=False) as browser:
        state = httpx2.URL(browser.get("/sign-on").headers["location"]).params["state"]
        for given, cause in (("other", "another browser"), (state, "not accepted")):
            answer = browser.get("/sign-on/callback", params={"state": given, "code": "made up"})
            assert (answer.status_code, cause in answer.text) == (403, True)


def test_roles_can_lie_within_a_claim_and_removal_ends_a_login(tmp_path):
    provider = {"oidc_issuer": "https://login.example", "oidc_client_id": "inkgate"}
    store = prepare_store(Settings(data_dir=tmp_path, oidc_roles_claim="realm.roles", **provider))

    def with_role(role):
        return sign_on(store, {"sub": "1", "preferred_username": "a", "realm": {"roles": [role]}})

    secret = with_role("inkgate-administrator")
    assert logged_in(store, secret) == Actor("a", sites=None, id="https://login.example 1")
    remove_operator(store, ADMIN, "a")
    assert logged_in(store, secret) is None
    with pytest.raises(Forbidden, match="and a site"):
        with_role("inkgate-operator")
