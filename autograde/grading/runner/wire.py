"""Messages between the grader and a runner: JSON, each with its length in front."""

import json
from typing import Any

HEADER_BYTES = 4
MAX_MESSAGE_BYTES = 16 * 2**20


def frame(message: Any) -> bytes:
    body = json.dumps(message).encode()
    return len(body).to_bytes(HEADER_BYTES) + body
