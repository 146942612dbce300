"""The page in headless Chromium."""

import csv
import io

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from kbedit.cli.main import main
from tests.serving.visiting import wait_until


def turning(browser, act):
    """Do something that loads another page, and wait for that page and its focus."""
    browser.execute_script("window.old = true")
    act()
    is_new = "return !window.old && document.activeElement.hasAttribute('autofocus')"
    WebDriverWait(browser, 30, 0.02).until(lambda _: browser.execute_script(is_new))


def click(browser, words):
    button = f'//button[normalize-space()="{words}" or @aria-label="{words}"]'
    turning(browser, browser.find_element("xpath", button).click)


def press(browser, *keys):
    turning(browser, ActionChains(browser).send_keys(*keys).perform)


def text(browser, selector):
    return browser.find_element("css selector", selector).text


def test_served_cases_become_trials_and_the_served_range_narrows(serve, browser, tmp_path):
    base, log = tmp_path / "base.kb", tmp_path / "log.csv"
    client = serve(log=log)

    def finish_a_case():
        browser.get(client.server.url)
        if text(browser, "#asked") != "Is it noisy?":
            click(browser, "Is it noisy?")
        press(browser, Keys.TAB, Keys.ENTER)
        press(browser, "60", Keys.ENTER)
        return text(browser, ".account")

    def served():
        (goal,) = client.post("/consult", json={"answers": {"noisy": True}}).json()["goals"]
        return goal["high"] - goal["low"]

    width, shown = served(), finish_a_case()
    turning(browser, browser.refresh)
    browser.back()
    assert text(browser, "#asked") == "Casing temperature"
    browser.find_element("id", "value").clear()
    turning(browser, lambda: browser.find_element("id", "value").send_keys("61", Keys.ENTER))
    click(browser, "Change: Casing temperature")
    press(browser, Keys.END, ".5", Keys.ENTER)
    for _ in range(2):
        finish_a_case()
    last = text(browser, "#record b")
    wait_until(lambda: log.exists() and last in log.read_text("utf-8"))

    heats = "60", "61.5", "60", "60"  # the browser's Back began a case, and Change corrected it
    header, *cases = csv.reader(io.StringIO(log.read_text("utf-8-sig")))
    assert [case[3:] for case in cases] == [["yes", t, "yes", ""] for t in heats]
    with log.open("w", newline="") as file:
        csv.writer(file).writerows([header, *([*case[:-1], "yes"] for case in cases)])
    assert main(["trials", str(base), str(log), "--add"]) == 0
    once = base.read_text("utf-8")
    assert "\nnoisy(?p) -> worn(?p) 20 of 24\n" in once
    wait_until(lambda: served() < width)
    assert finish_a_case() != shown
    assert main(["trials", str(base), str(log), "--add"]) == 0
    assert base.read_text("utf-8") == once


def test_markup_in_a_base_or_an_answer_stays_text(serve, browser):
    markup = "</title></style><u id=x>'&amp;"
    client = serve(
        f"# Title {markup}\n# Preface {markup}\n\n# Help {markup}\n"
        f'input "name {markup}"(?p, {{"Value {markup}", ...}}) "Question {markup}"\n'
        f'goal g(?p) "Goal {markup}"\n# Note {markup}\n"name {markup}"(?p, ?v) -> g(?p)\n'
    )
    browser.get(client.server.url)
    assert browser.title == f"Title {markup}"
    for part in "Title", "Preface", "Help", "Value", "Question", "Goal":
        assert f"{part} {markup}" in text(browser, "body")
    box = browser.find_element("id", "value")
    turning(browser, lambda: box.send_keys(f'">{markup}', Keys.ENTER))
    assert f"Note: Note {markup}" in text(browser, ".why")
    click(browser, f"Change: Question {markup}")
    assert browser.find_element("id", "value").get_attribute("value") == f'">{markup}'
    assert not browser.find_elements("tag name", "u")
    assert browser.find_element("id", "print").is_displayed()  # so its script was allowed
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
