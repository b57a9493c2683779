"""Notes each dead letter of a queue."""

import json
import os
from typing import Any


def handler(event: dict[str, Any], context: Any) -> None:
    with open(os.environ["NOTES"], "a") as notes:
        for record in event["Records"]:
            source = record["attributes"]["DeadLetterQueueSourceArn"]
            notes.write(json.dumps([json.loads(record["body"]), source]) + "\n")
