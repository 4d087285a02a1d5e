"""Reading a report back, and an experiment whose every name is markup."""

from base64 import b64decode
from functools import cache
from html.parser import HTMLParser

from tests.support.calls import finish, start, upload
from tests.support.corpora import jargon

MARKUP = '</title></svg><blink onclick="x">&amp;\''
LABELS = [f"=low{MARKUP}", f"@middle{MARKUP}", f"+high{MARKUP}"]
TRAINED, PRETRAINED = f"=trained{MARKUP}", f"-pretrained{MARKUP}"


@cache
def marked_up_experiment(client):
    """The id of a finished experiment with every study. It runs once for all tests."""
    rows = [
        {
            "text": f"{MARKUP} {text}{f' #tag{label}' * (row % 2)}",
            "label": LABELS[label],
            "target": f"{row % 2}{MARKUP}",
        }
        for row, (text, label) in enumerate(jargon(240))
    ]
    dataset = upload(client, [*rows, rows[0]], name=f"name{MARKUP}", labels=LABELS)
    systems = [{"name": "linear", "as": TRAINED}, {"name": "vader", "as": PRETRAINED}, "textblob"]
    id = start(client, dataset, systems=systems, repeats=4, analyses=["all"])
    assert finish(client, id)["status"] == "succeeded"
    return id


class Node:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.children = tag, attributes, []

    def __iter__(self):
        for child in self.children:
            if isinstance(child, Node):
                yield child
                yield from child

    def all(self, name):
        """The elements within that have this tag, class or id."""
        return [
            x
            for x in self
            if name in (x.tag, x.attributes.get("id"), *x.attributes.get("class", "").split())
        ]

    def one(self, name):
        (found,) = self.all(name)
        return found

    @property
    def text(self):
        return " ".join(self._characters().split())

    def _characters(self):
        return "".join(x if isinstance(x, str) else x._characters() for x in self.children)


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Node("document", {})]

    def handle_starttag(self, tag, attributes):
        self.open[-1].children.append(node := Node(tag, dict(attributes)))
        if tag not in ("meta", "link"):
            self.open.append(node)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def parse(html):
    parser = _Parser()
    parser.feed(html)
    (document,) = parser.open
    return document


def cells(table):
    return [[x.text for x in row if x.tag in ("th", "td")] for row in table.all("tr")]


def saved_files(page):
    """What the download links hold, by file name."""
    links = [link.attributes for link in page.all("a") if "download" in link.attributes]
    return {link["download"]: b64decode(link["href"].partition(",")[2]) for link in links}
