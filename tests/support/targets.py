"""A small corpus in which a text praises one thing and blames another."""

from itertools import permutations

WORDS = {"food": ["pizza*", "soup"], "staff": ["waiter*", "host"]}
MIXED = "The pizzas were lovely, but the waiter was awful."


def labelled_rows():
    things = {"food": ["pizza", "soup"], "staff": ["waiter", "host"]}
    rows = []
    for number in range(24):
        for (first, second), liked in zip([*permutations(things)] * 2, (0, 0, 1, 1), strict=True):
            said = ["lovely", "awful"] if liked else ["awful", "lovely"]
            a, b = things[first][number % 2], things[second][number // 2 % 2]
            filler = " ".join(f"w{len(rows)}x{place}" for place in range(8))
            text = f"The {a} was {said[0]}, but the {b} was {said[1]}. {filler}"
            for name, word in zip((first, second), said, strict=True):
                label = "positive" if word == "lovely" else "negative"
                rows.append({"text": text, "target": name, "label": label})
    return rows
