"""Charges an order, if its mode is the one that this deployment knows."""

import os
from typing import Any


def handler(event: dict[str, Any], context: Any) -> dict[str, Any]:
    print("charging order", event["order"])
    with open(os.environ["NOTES"], "a") as notes:
        notes.write(f"{event['order']}\n")
    if event["mode"] != os.environ["MODE"]:
        raise ValueError(f"unknown mode {event['mode']}")
    return {"charged": event["order"]}
