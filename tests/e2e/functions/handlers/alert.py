"""Notes each dead letter of a queue."""

import json
import os
from typing import Any


def handler(event: dict[str, Any], context: Any) -> None:
    with open(os.environ["NOTES"], "a") as notes:
        for record in event["Records"]:
            notes.write(json.dumps([json.loads(record["body"]), record["attributes"]["DeadLetterQueueSourceArn"]]) + "\n")
