import re
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from inkgate.console.app import PAGES
from inkgate.console.viewer import COOKIE
from inkgate.errors import Forbidden, Refusal
from inkgate.operations.access import operators
from inkgate.operations.access.passwords import digest_of
from inkgate.operations.access.tokens import add_token
from inkgate.runtime.settings import Settings
from inkgate.store.schema import prepare_store
from inkgate.store.tables import Operator, Role
from inkgate.vocabulary import Scope
from support.console import login_of, served
from support.counter import ADMIN


def test_the_first_start_makes_one_random_password_and_keeps_only_its_hash(new_store):
    store, other = new_store(), new_store()
    password = operators.first_administrator(store)
    assert password != operators.first_administrator(other)
    assert operators.first_administrator(store) is None
    with store.read() as work:
        assert work.sql.get_one(Operator, "admin").password_hash.startswith("$argon2id$")
    assert operators.logged_in(store, operators.log_in(store, "admin", password)).is_administrator


def test_five_wrong_passwords_shut_the_account_until_it_is_reset(store):
    password = operators.add_operator(store, ADMIN, "clerk", Role.OPERATOR, ["main"])
    earlier = operators.log_in(store, "clerk", password)
    for attempt in ["wrong"] * 5 + [password]:
        with pytest.raises(Forbidden):
            operators.log_in(store, "clerk", attempt)
    password = operators.reset_password(store, ADMIN, "clerk")
    assert operators.logged_in(store, earlier) is None
    assert operators.logged_in(store, operators.log_in(store, "clerk", password)).sites == ("main",)


def test_a_stations_token_can_do_nothing_else(store):
    with pytest.raises(Refusal, match="no other scope"):
        add_token(store, ADMIN, "t", [Scope.CAPTURES, Scope.OUTCOMES], "local")


def test_every_page_needs_a_login_and_every_action_its_csrf_token(store):
    password = operators.add_operator(store, ADMIN, "clerk", Role.OPERATOR, ["main"])
    login, ways_in = {"name": "clerk", "password": password}, ("/login", "/sign-on")
    routes = [
        each for page in PAGES for each in page.router.routes if not each.path.startswith(ways_in)
    ]
    with served(store) as url, httpx2.Client(base_url=url, trust_env=False, timeout=60) as browser:

        def visit(route):
            return browser.request(*route.methods, re.sub(r"{\w+}", "1", route.path))

        assert {httpx2.URL(visit(route).headers["location"]).path for route in routes} == {"/login"}
        assert (
            browser.post("/login", data=login, headers={"Sec-Fetch-Site": "cross-site"}).status_code
            == 403
        )
        assert "httponly" in browser.post("/login", data=login).headers["set-cookie"].lower()
        assert {visit(route).status_code for route in routes if "POST" in route.methods} == {403}
        assert browser.get("/").status_code == 200
        assert browser.get("/audit").status_code == 403


@pytest.mark.parametrize(
    ("console_url", "scheme", "secure"),
    [(None, "http", False), (None, "https", True), ("https://console.example", "http", True)],
)
def test_the_cookie_is_secure_behind_https(tmp_path, console_url, scheme, secure):
    store = prepare_store(Settings(data_dir=tmp_path, console_url=console_url))
    login = {"name": "admin", "password": operators.first_administrator(store)}
    with served(store) as url:
        proxied = {"X-Forwarded-Proto": scheme}
        answer = httpx2.post(
            f"{url}/login", data=login, headers=proxied, trust_env=False, timeout=60
        )
    flags = answer.headers["set-cookie"].lower().split("; ")
    assert ("secure" in flags, "httponly" in flags, "samesite=lax" in flags) == (secure, True, True)


def test_a_form_sent_twice_gets_the_same_answer_and_anyone_elses_is_refused(counter):
    subject = counter.enrolled(samples=3)
    first, second = (login_of(counter.store, name) for name in ("ann", "ben"))
    with served(counter.store) as url, ThreadPoolExecutor() as pool:

        def erase(secret):
            form = {"subject": subject, "csrf": digest_of(f"csrf {secret}")}
            cookies = {COOKIE: secret}
            answer = httpx2.post(
                f"{url}/subject/erase", data=form, cookies=cookies, trust_env=False, timeout=60
            )
            return answer.status_code, answer.headers.get("location")

        one, other = pool.map(erase, [first, first])
        assert (one, one[0], erase(second)[0]) == (other, 303, 404)
