"""A Celery application on the SQS endpoint $BROKER. Run as a script, it queues the work."""

import os

from celery import Celery

app = Celery("celery_app", broker=f"sqs://test:test@{os.environ['BROKER']}")
app.conf.broker_transport_options = {
    "is_secure": False,
    "region": "us-east-1",
    "wait_time_seconds": 1,
}


@app.task(name="square")
def square(number):
    print(f"square of {number} is {number * number}")


if __name__ == "__main__":
    for n in range(5):
        square.delay(n)
