"""A script's end of `pipe.rs`: a line of JSON for each message."""

import json
import sys
from collections.abc import Iterator
from typing import Any


def send(message: object) -> None:
    print(json.dumps(message), file=sys.__stdout__, flush=True)


def receive() -> Any:  # noqa: ANN401
    return json.loads(sys.stdin.readline())


def requests() -> Iterator[Any]:
    """Says that the script is ready, and gives each request until there are no more."""
    # What libraries print must not be taken for a message.
    sys.stdout = sys.stderr
    send("ready")
    for line in sys.stdin:
        yield json.loads(line)
