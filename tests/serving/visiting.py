"""Bases to serve, and a visitor who sends the page's forms without a browser."""

import html
import re
import time

import httpx

# The counts are made up.
PUMPS = """\
# Pumps: is the bearing worn?
# For the night shift.

# Listen at the drive end.
input noisy(?p) "Is it noisy?"
input heat(?p, 0 to 150) "Casing temperature"
goal worn(?p) "The bearing is worn"

base worn(?p) 24 of 60
noisy(?p) -> worn(?p) 16 of 20
not noisy(?p) -> worn(?p) 8 of 40
heat(?p, ?t) & ?t > 120 -> worn(?p)
"""


def wait_until(is_so):
    deadline = time.monotonic() + 30
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Visitor:
    def __init__(self, client: httpx.Client):
        self._client = client
        self.page = client.get("/").raise_for_status().text

    def press(self, **fields):
        """Send the hidden fields of the question's form, with those of a button or a box."""
        form = self.page.partition("<form")[2].partition("</form>")[0]
        hidden = re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', form)
        self._sent = {html.unescape(k): html.unescape(v) for k, v in hidden} | fields
        return self.reload()

    def reload(self):
        self.page = self._client.post("/", data=self._sent).raise_for_status().text
        return self

    def answer(self, **answers):
        for name, value in answers.items():
            self.press(name=name, value=value)
        return self

    def texts(self, pattern):
        found = re.findall(pattern, self.page, re.DOTALL)
        return [html.unescape(re.sub("<.*?>", "", each)).strip() for each in found]

    @property
    def question(self):
        return self.texts(r'<h2 id="asked".*?>(.*?)</h2>')[0]

    @property
    def alerts(self):
        return self.texts(r'role="alert">(.*?)</p>')

    @property
    def answers(self):
        rows = r'<tr><th scope="row">([^<]*)</th><td><b>(.*?)</b>'
        return {html.unescape(k): html.unescape(v) for k, v in re.findall(rows, self.page)}

    @property
    def verdicts(self):
        goals, verdicts = self.texts("<h3>(.*?)</h3>"), self.texts('class="verdict">(.*?)</p>')
        return dict(zip(goals, verdicts, strict=True))
