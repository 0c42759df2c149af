"""The records that one engine runs."""

from collections.abc import Iterable, Iterator

from sltparse._records import Halt, Record


def for_engine(records: Iterable[Record], engine: str) -> Iterator[Record]:
    """Yield the records whose conditions `engine` meets, up to the first such `halt`.

    The name's letter case is ignored. Records are passed on as they are, conditions included.
    """
    engine = engine.lower()
    for record in records:
        for keyword, name in record[1]:
            if (name == engine) is (keyword == "skipif"):
                break
        else:
            if type(record) is Halt:
                return
            yield record
