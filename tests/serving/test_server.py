import logging
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import jsonschema
import pytest

import kbedit
from kbedit import limits
from kbedit.cli.main import main
from kbedit.consulting.adviser import Adviser
from kbedit.files.disk import write_atomically
from kbedit.serving.guard import is_loopback
from kbedit.serving.server import link
from tests.serving.visiting import PUMPS, Visitor, wait_until


def consult(client, **answers):
    return client.post("/consult", json={"answers": answers})


def test_a_case_goes_question_by_question_and_back(serve):
    visitor = Visitor(serve())
    assert "Pumps: is the bearing worn?" in visitor.page
    assert "For the night shift." in visitor.page
    assert "Listen at the drive end." in visitor.press(ask="noisy").page
    assert visitor.press(value="no").question == "Casing temperature"
    assert "Casing temperature" in visitor.verdicts["The bearing is worn"]
    assert visitor.press(value="130,5").verdicts == {"The bearing is worn": "Yes"}
    assert visitor.answers == {"Is it noisy?": "no", "Casing temperature": "130.5"}
    assert visitor.question == "No more questions"
    assert visitor.press(do="back").question == "Casing temperature"
    assert visitor.press(do="skip").answers["Casing temperature"] == "not known"
    assert visitor.press(ask="noisy").press(do="remove").question == "Is it noisy?"


def test_a_refused_answer_is_asked_again_and_the_old_one_stays(serve):
    visitor = Visitor(serve()).answer(heat="20").answer(heat="200")
    assert visitor.alerts == ["The answer runs from 0 to 150, so not 200."]
    assert visitor.question == "Casing temperature"
    assert visitor.answers == {"Casing temperature": "20"}


def test_a_cutoff_ends_the_interview_until_the_visitor_goes_on(serve):
    client = serve(PUMPS + "set c2 = 0.5\n")
    visitor = Visitor(client).answer(noisy="yes")
    assert visitor.question == "No more questions"
    assert visitor.press(do="go on").question == "Casing temperature"
    assert consult(client, noisy=True).json()["stopped_by"] == "c2"
    going_on = client.post("/consult", json={"answers": {"noisy": True}, "go_on": True})
    assert [each["name"] for each in going_on.json()["questions"]] == ["heat"]


def test_the_description_fits_the_declarations_and_the_replies(serve):
    more = "input make(?p, {Acme, Bolt})\ninput fitted(?p, date)\nscore wear(?p) { 2: noisy(?p) }\n"
    client = serve(PUMPS + more)
    operation = client.get("/openapi.json").json()["paths"]["/consult"]["post"]
    taken, given = (
        each["content"]["application/json"]["schema"]
        for each in (operation["requestBody"], operation["responses"]["200"])
    )
    fits = jsonschema.Draft202012Validator(taken).is_valid
    good = {"noisy": None, "heat": 7.5, "make": "Bolt", "fitted": "2026-03-01"}
    assert fits({"answers": good})
    for name, value in {"noisy": 7, "heat": 151, "make": "Cog", "fitted": 3}.items():
        assert not fits({"answers": {name: value}})
        assert consult(client, **{name: value}).json()["input"] == name
    for reply in consult(client).json(), consult(client, **good).json():
        jsonschema.validate(reply, given)
        assert reply.keys() == given["properties"].keys()
        assert (
            reply["goals"][0].keys() == given["properties"]["goals"]["items"]["properties"].keys()
        )
    assert client.get("/docs").status_code == 404


def test_bad_requests_are_refused_with_their_cause(serve):
    client = serve()
    large = b" " * (limits.MAX_REQUEST_BYTES + 1)
    for path, body, status, words in [
        ("/consult", '{"answers": {"noisey": true}}', 422, "did you mean noisy?"),
        ("/consult", '{"answers": {"worn": true}}', 422, "worn is not an input"),
        ("/consult", '{"answers": {"heat": NaN}}', 422, "heat is a number"),
        ("/consult", '{"answers": {"heat": {"a": []}}}', 422, "heat is a number"),
        ("/consult", '{"answers": [1]}', 400, "answers: "),
        ("/consult", '{"answer": {}}', 400, "answer"),
        ("/consult", '{"answers": {}, "case_id": "=1+1"}', 400, "case_id: "),
        ("/consult", '{"answers": ', 400, "Invalid JSON"),
        ("/consult", "[" * 50_000, 400, "Invalid JSON"),
        ("/consult", large, 413, "Too Large"),
        ("/consult", iter([large]), 413, "Too Large"),
        ("/", large, 413, "Too Large"),
        ("/", b"\xff", 400, "not the page's form"),
        ("/", '{"answers": {}}', 400, "JSON goes to /consult"),
    ]:
        reply = client.post(path, content=body)
        assert (reply.status_code, words in reply.text) == (status, True), reply.text


def test_a_foreign_host_or_site_is_refused_and_logs_nothing(serve, tmp_path):
    client = serve(log=tmp_path / "log.csv")
    form = {"case_id": "A1", "name": "heat", "value": "130"}
    for headers, status in [
        ({"Host": "example.invalid"}, 400),
        ({"Host": "localhost.example.invalid"}, 400),
        ({"Host": "["}, 400),
        ({"Origin": "http://example.invalid"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ]:
        assert client.post("/", data=form, headers=headers).status_code == status
        refused = client.post("/consult", json={"answers": {"heat": 130}}, headers=headers)
        assert refused.status_code == status
    assert client.get("/", headers={"Host": "example.invalid"}).status_code == 400
    assert client.get("/", headers={"Host": "localhost:1"}).status_code == 200
    client.server.stop()
    assert not (tmp_path / "log.csv").exists()


def test_any_address_but_loopback_needs_the_token_in_the_link(serve, monkeypatch):
    assert all(map(is_loopback, ["127.0.0.1", "::1", "localhost"]))
    assert not any(map(is_loopback, ["0.0.0.0", "", "::", "192.0.2.1", "desk"]))
    assert link("2001:db8::1", 80, "t") == "http://[2001:db8::1]:80/?token=t"
    monkeypatch.setattr("kbedit.serving.server.is_loopback", lambda host: False)
    client = serve()
    token = client.server.url.partition("?token=")[2]
    assert len(token) > 20
    for path in "/", "/openapi.json", "/?token=é", f"/?token={token[:-1]}":
        assert client.get(path).status_code == 401
    assert consult(client).status_code == 401
    assert client.get("/openapi.json", headers={"Authorization": f"Bearer {token}"}).is_success
    client.params = {"token": token}
    assert f'href="./?token={token}"' in Visitor(client).answer(noisy="yes").page


def test_kept_cases_rules_and_paths_are_not_shown(serve, tmp_path):
    text = PUMPS + (
        "input site(?p, ?s)\nsite(?p, Dock) -> worn(?p) [0.2, 1]\n"
        "heat(?p, ?t) & 100 / ?t > 50 -> not worn(?p)\n"
        "case Private { noisy(Private)\n site(Private, Vault) }\n"
    )
    client = serve(text)
    shown = Visitor(client).answer(heat="0").page + client.get("/openapi.json").text
    shown += consult(client, heat=0).text + consult(client, site="Quay").text
    assert "A calculation has no value" in shown
    for hidden in "Private", "Vault", "?p", "?t", "base.kb", tmp_path.name:
        assert hidden not in shown
    assert (tmp_path / "base.kb").read_text("utf-8") == text


def test_it_follows_the_files_and_keeps_the_last_good_version(serve, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr("kbedit.serving.base._SECONDS_BETWEEN_TRIES", 0)
    monkeypatch.setattr("kbedit.serving.server._SECONDS_BETWEEN_LOOKS", 0.01)
    caplog.set_level(logging.INFO, "kbedit.serving")
    (tmp_path / "more.kb").write_text("input wet(?p)\nwet(?p) -> rusty(?p)\n")
    client = serve('include "more.kb"\n')
    visitor = Visitor(client).answer(wet="yes")

    def save(name, text, news):
        caplog.clear()
        if text is None:
            (tmp_path / name).unlink()
        else:
            write_atomically(tmp_path / name, text)
        wait_until(lambda: news in caplog.text)

    for step in [
        ("more.kb", "input wet(?p)\nwet(?p) -> not rusty(?p)\n", "Now serving version"),
        ("base.kb", "wet(?p) ->", "expected a conclusion"),
        ("base.kb", "", "concludes nothing"),
        ("base.kb", None, "is still served"),
        ("base.kb", 'include "later.kb"', "cannot include later.kb"),
    ]:
        save(*step)
        assert consult(client, wet=True).json()["goals"][0]["advice"] == "no"
    save("later.kb", "input salt(?p)\nsalt(?p) -> rusty(?p)\n", "Now serving version")
    assert visitor.reload().question == "Salt"
    assert visitor.alerts == ["Wet is not an input."]


def test_a_slow_case_holds_up_no_other_and_is_stopped(serve, monkeypatch):
    whole_view, begun, may_end = Adviser.whole_view, [], threading.Event()

    def endless_at_99(adviser, case, notes):
        if "99" in str(case.findings):
            begun.append(case)
            while True:
                adviser.reasoner(case).tick()
                may_end.wait()
        return whole_view(adviser, case, notes)

    monkeypatch.setattr(Adviser, "whole_view", endless_at_99)
    monkeypatch.setattr(limits, "MAX_REQUEST_SECONDS", 0.3)
    client = serve()
    with ThreadPoolExecutor(12) as pool:
        slow = [pool.submit(consult, client, heat=99) for _ in range(12)]
        try:
            wait_until(lambda: begun)
            assert consult(client, heat=130).json()["goals"][0]["advice"] == "yes"
            assert not any(each.done() for each in slow)
        finally:
            may_end.set()
    assert {each.result().json()["detail"] for each in slow} == {
        "This case needs over 0.3 seconds of work."
    }
    assert len(begun) == 1


def test_the_command_says_why_it_cannot_start(serve, tmp_path, capsys):
    port = serve().base_url.port
    base, bad = str(tmp_path / "base.kb"), tmp_path / "bad.kb"
    bad.write_text("noisy(")
    for words, cause in [
        ([base, "--port", str(port)], f"127.0.0.1:{port}: error: "),
        ([str(bad)], "bad.kb:1:"),
        ([base, "--log", base], "must end in .csv"),
    ]:
        assert main(["serve", *words]) == 1
        assert cause in capsys.readouterr().err
    with pytest.raises(FileNotFoundError):
        kbedit.serve(base, log=tmp_path / "nowhere" / "log.csv")


def test_the_command_loads_no_qt_and_prints_no_answer(tmp_path):
    (tmp_path / "base.kb").write_text(PUMPS)
    code = "import sys, kbedit.cli.main as m; print(m.main(), 'PySide6' in sys.modules)"
    words = ["serve", tmp_path / "base.kb", "--port", "0", "--until-input-ends"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([sys.executable, "-c", code, *words], text=True, **pipes) as server:
        with httpx.Client(base_url=server.stdout.readline().strip(), trust_env=False) as client:
            assert Visitor(client).answer(heat="123.25").verdicts
        assert server.communicate(timeout=30)[0] == "0 False\n"
