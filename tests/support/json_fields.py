"""Every JSON field of every route, from the OpenAPI document, and large wrong values for them."""

import json
import re

from tests.support.calls import ok

JSON = {"Content-Type": "application/json"}
_HOLE = "\0hole"


def wrong_values(size):
    """By name. Each is wrong for every field, as no field takes a list with a null and a list."""

    def many(item, ends=b"[%s,null,[[]]]"):
        return ends % b",".join([item] * (size // (len(item) + 1)))

    return {
        "numbers": many(b"1e+300"),
        "short numbers": many(b"10"),
        "zeros": many(b"0"),
        "strings": many(b'"abcdefg"'),
        "empty lists": many(b"[]"),
        "objects": many(b'{"wrong":12345}'),
        "lists": many(b"[%s]" % b",".join([b"0.1234"] * 5_000)),
        "a list in a list": many(b"0", b"[[%s]]"),
        "keys": b"{%s}" % b",".join(b'"k%07d":[]' % n for n in range(size // 14)),
        "depth": b"[" * (size // 2) + b"]" * (size // 2),
    }


def bodies(client, dataset):
    """For each field: method, URL, name, and a function that puts a value in its example."""
    document = ok(client.get("/openapi.json"))
    for path, methods in document["paths"].items():
        id = dataset["id"] if path.startswith("/datasets") else "x"
        url = re.sub("{.*?}", "x", path.replace("{id}", id).replace("{name}", "vader"))
        for method, operation in methods.items():
            content = operation.get("requestBody", {}).get("content", {}).get("application/json")
            if content is None:
                continue
            examples = (one["value"] for one in content.get("examples", {}).values())
            example = next(examples, content.get("example", {}))
            example = example | ({"dataset_id": dataset["id"]} if "dataset_id" in example else {})
            for place in dict.fromkeys([("unknown",), *_places(content["schema"], document)]):
                body = json.dumps(_with_hole(example, place)).encode()
                parts = body.split(json.dumps(_HOLE).encode())
                yield method, url, place, lambda value, parts=parts: value.join(parts)


def _places(schema, document, within=()):
    """Paths to fields, with 0 for a list's item."""
    if "$ref" in schema:
        schema = document["components"]["schemas"].get(schema["$ref"].rpartition("/")[2], {})
    for choice in schema.get("anyOf", ()):
        yield from _places(choice, document, within)
    if "items" in schema:
        yield from _places(schema["items"], document, (*within, 0))
    for name, field in schema.get("properties", {}).items():
        yield (*within, name)
        yield from _places(field, document, (*within, name))


def _with_hole(value, place):
    if not place:
        return _HOLE
    if place[0] == 0:
        first, *rest = value if isinstance(value, list) and value else [None]
        return [_with_hole(first, place[1:]), *rest]
    known = value if isinstance(value, dict) else {}
    return {**known, place[0]: _with_hole(known.get(place[0]), place[1:])}
