"""Endless made-up text, with the statistics of the real thing."""

import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import accumulate
from random import Random

_ONSETS = "b br c ch cl d f g gr h l m n p pr qu r s sh st t tr v w"
_RHYMES = "a al an ar e el en er est i ic in is o ol on or u um ur"
_ENDINGS = ("", "", "", "s", "ed", "ing", "ly", "tion", "ment", "ness")
_STATEMENTS = (
    "let {a} = {b}.{c}({n});",
    "let mut {a}: Vec<u32> = Vec::with_capacity({b}.len());",
    "{a}[{b}] += {c} * {n};",
    "self.{a}.push({b}.{c}()?);",
    "assert_eq!({a}.{b}, {n});",
    "return Err(Error::new({a}, {n}));",
    "// The {a} of each {b} is kept in {c}.",
    "if {a} < {b}.len() && !{c} {{",
    "for {a} in 0..{b}.{c} {{",
    "while let Some({a}) = {b}.next() {{",
)


@cache
def _common_words() -> list[str]:
    return files(__package__).joinpath("words.txt").read_text().split()


def _coin_words(rng: Random, count: int) -> list[str]:
    onsets, rhymes = _ONSETS.split(), _RHYMES.split()
    return [
        "".join(rng.choice(onsets) + rng.choice(rhymes) for _ in range(rng.randint(1, 3)))
        + rng.choice(_ENDINGS)
        for _ in range(count)
    ]


def _zipf(rng: Random, items: list[str]) -> Iterator[str]:
    weights = list(accumulate(1 / rank for rank in range(2, len(items) + 2)))
    while True:
        yield from rng.choices(items, cum_weights=weights, k=256)


def prose(rng: Random) -> Iterator[bytes]:
    common = _common_words()
    topic = _coin_words(rng, 200)
    phrases = [f"{rng.choice(common[:30])} the {rng.choice(common[100:])}" for _ in range(60)]
    words = _zipf(rng, [*common[:40], *phrases, *common[40:], *topic, "café", "Zürich"])
    while True:
        sentences = []
        for _ in range(rng.randint(2, 7)):
            clauses = (
                " ".join([next(words) for _ in range(rng.randint(4, 14))])
                for _ in range(rng.randint(1, 3))
            )
            sentences.append(", ".join(clauses).capitalize() + rng.choice("......?!"))
        yield f"{' '.join(sentences)}\n\n".encode()


def code(rng: Random) -> Iterator[bytes]:
    names = _zipf(rng, _coin_words(rng, 120))
    while True:
        local = [next(names) for _ in range(6)]
        lines = [f"pub fn {local[0]}_{next(names)}(&mut self, {local[1]}: usize) -> Result<()> {{"]
        depth = 1
        for statement in rng.choices(_STATEMENTS, k=rng.randint(3, 20)):
            a, b = rng.choices(local, k=2)
            line = statement.format(a=a, b=b, c=next(names), n=int(rng.expovariate(0.03)))
            lines.append("    " * depth + line)
            if line.endswith("{"):
                depth += 1
            elif depth > 1 and rng.random() < 0.5:
                depth -= 1
                lines.append("    " * depth + "}")
        lines += ["    " * level + "}" for level in reversed(range(depth))]
        yield ("\n".join(lines) + "\n\n").encode()


def table(rng: Random) -> Iterator[bytes]:
    towns = _zipf(rng, [word.title() for word in _coin_words(rng, 60)])
    states = _zipf(rng, ["paid", "shipped", "open", "returned"])
    comma, newline = rng.choice(",;\t"), rng.choice(["\n", "\r\n"])
    yield (comma.join(["order", "date", "town", "state", "items", "price"]) + newline).encode()
    order = rng.randrange(10**6)
    while True:
        order += 1
        date = f"20{order // 4032 % 30:02}-{order // 336 % 12 + 1:02}-{order // 12 % 28 + 1:02}"
        amounts = f"{int(rng.expovariate(0.3)) + 1}{comma}{rng.expovariate(0.02):.2f}"
        row = comma.join([str(order), date, next(towns), next(states), amounts])
        yield (row + newline).encode()


def log(rng: Random) -> Iterator[bytes]:
    words = _coin_words(rng, 40)
    pages = _zipf(rng, ["/".join(rng.choices(words, k=rng.randint(1, 3))) for _ in range(80)])
    clients = _zipf(rng, [f"10.{n % 4}.{rng.randrange(256)}.{n}" for n in range(50)])
    verbs = _zipf(rng, ["GET", "GET", "POST", "PUT"])
    statuses = _zipf(rng, ["200", "200", "304", "404", "500"])
    clock = rng.uniform(1e9, 2e9)
    while True:
        clock += rng.expovariate(3)
        yield (
            f'{clock:.3f} {next(clients)} "{next(verbs)} /{next(pages)} HTTP/1.1" '
            f"{next(statuses)} {int(rng.expovariate(0.0005))} trace={rng.getrandbits(32):08x}\n"
        ).encode()


def documents(rng: Random) -> Iterator[bytes]:
    words = _zipf(rng, _coin_words(rng, 150))
    indent = rng.choice([None, 2, 4])
    while True:
        document = {
            "id": rng.randrange(10**5),
            "name": f"{next(words)} {next(words)}".title(),
            "active": rng.random() < 0.8,
            "tags": [next(words) for _ in range(rng.randrange(5))],
            "position": {"x": round(rng.uniform(0, 90), 3), "y": round(rng.uniform(0, 90), 3)},
        }
        yield f"{json.dumps(document, indent=indent)}\n".encode()
