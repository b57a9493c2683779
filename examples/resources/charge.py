"""Charges orders from a queue. An order with no amount fails, and in the end is a dead letter."""

import json
import os
from typing import Any


def handler(event: dict[str, Any], _context: object) -> None:
    for record in event["Records"]:
        order = json.loads(record["body"])
        print(f"charged {order['amount']:.2f} {os.environ['CURRENCY']}")
