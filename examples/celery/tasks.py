"""A Celery task that fails on a bad order until it is a dead letter. Run as a script, it queues two orders."""

import json
import os
from urllib.parse import urlsplit

import boto3
from celery import Celery

ENDPOINT = os.environ["AWS_ENDPOINT_URL"]

# The keys come from the environment, as boto3's do.
app = Celery("tasks", broker=f"sqs://@{urlsplit(ENDPOINT).netloc}")
app.conf.update(
    task_default_queue="orders",
    # Without these two, Celery deletes the message of a task that fails.
    task_acks_late=True,
    task_acks_on_failure_or_timeout=False,
    broker_transport_options={"is_secure": ENDPOINT.startswith("https:"), "wait_time_seconds": 1},
)


def charge(amount: float | None) -> None:
    if amount is None:
        raise ValueError("no amount")
    print(f"charged {amount:.2f}")


charge_task = app.task(charge, name="charge")

if __name__ == "__main__":
    sqs = boto3.resource("sqs", endpoint_url=ENDPOINT)
    dlq = sqs.create_queue(QueueName="orders-dlq")
    policy = json.dumps({"deadLetterTargetArn": dlq.attributes["QueueArn"], "maxReceiveCount": 2})
    sqs.create_queue(QueueName="orders", Attributes={"RedrivePolicy": policy, "VisibilityTimeout": "2"})
    charge_task.delay(5)
    charge_task.delay(None)
