"""Dead letters of a queue, a FIFO queue and a function, with boto3."""

import io
import json
import os
import zipfile
from typing import Any

import boto3

ENDPOINT = os.environ["AWS_ENDPOINT_URL"]
sqs = boto3.client("sqs", endpoint_url=ENDPOINT)
sns = boto3.client("sns", endpoint_url=ENDPOINT)
functions = boto3.client("lambda", endpoint_url=ENDPOINT)
cloudwatch = boto3.client("cloudwatch", endpoint_url=ENDPOINT)


def attribute(url: str, name: str) -> str:
    return str(sqs.get_queue_attributes(QueueUrl=url, AttributeNames=[name])["Attributes"][name])


def create_queue(name: str, **attributes: str) -> tuple[str, str]:
    if name.endswith(".fifo"):
        attributes["FifoQueue"] = "true"
    url = sqs.create_queue(QueueName=name, Attributes=attributes)["QueueUrl"]
    return url, attribute(url, "QueueArn")


def receive(url: str, wait: int) -> list[Any]:
    reply = sqs.receive_message(
        QueueUrl=url, WaitTimeSeconds=wait, MessageSystemAttributeNames=["All"], MessageAttributeNames=["All"]
    )
    return list(reply.get("Messages", []))


def there_and_back(suffix: str) -> None:
    name = f"orders{suffix}"
    dlq, dlq_arn = create_queue(f"orders-dlq{suffix}")
    policy = json.dumps({"deadLetterTargetArn": dlq_arn, "maxReceiveCount": 2})
    queue, queue_arn = create_queue(name, RedrivePolicy=policy)
    topic = sns.create_topic(Name=name, Attributes={"FifoTopic": "true"} if suffix else {})["TopicArn"]
    sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=queue_arn, Attributes={"RawMessageDelivery": "true"})
    order = {"MessageGroupId": "customer-7", "MessageDeduplicationId": "order-1"} if suffix else {}
    sns.publish(TopicArn=topic, Message="2 × café", **order)

    # Each delivery is handed back, so the third receive moves the message to the DLQ.
    while messages := receive(queue, wait=1):
        print(f"{name}: receive {messages[0]['Attributes']['ApproximateReceiveCount']} of {messages[0]['Body']}")
        sqs.change_message_visibility(QueueUrl=queue, ReceiptHandle=messages[0]["ReceiptHandle"], VisibilityTimeout=0)
    print(f"{name}: {attribute(dlq, 'ApproximateNumberOfMessages')} dead letter")

    sqs.start_message_move_task(SourceArn=dlq_arn)
    [message] = receive(queue, wait=20)
    sqs.delete_message(QueueUrl=queue, ReceiptHandle=message["ReceiptHandle"])
    print(f"{name}: {message['Body']} is back")


def failing_function() -> None:
    dlq, dlq_arn = create_queue("charge-dlq")
    code = io.BytesIO()
    with zipfile.ZipFile(code, "w") as archive:
        archive.writestr("index.js", "exports.handler = async () => { throw new Error('card declined'); };")
    arn = functions.create_function(
        FunctionName="charge",
        Runtime="nodejs20.x",
        Handler="index.handler",
        Role="arn:aws:iam::000000000000:role/charge",
        Code={"ZipFile": code.getvalue()},
        DeadLetterConfig={"TargetArn": dlq_arn},
    )["FunctionArn"]
    functions.put_function_event_invoke_config(FunctionName=arn, MaximumRetryAttempts=0)
    functions.invoke(FunctionName=arn, InvocationType="Event", Payload="{}")
    [message] = receive(dlq, wait=20)
    print(f"charge: {message['MessageAttributes']['ErrorMessage']['StringValue']}")


def alarm() -> None:
    cloudwatch.put_metric_alarm(
        AlarmName="dead-letters",
        Namespace="AWS/SQS",
        MetricName="ApproximateNumberOfMessagesVisible",
        Dimensions=[{"Name": "QueueName", "Value": "orders-dlq"}],
        Statistic="Maximum",
        Period=60,
        EvaluationPeriods=1,
        ComparisonOperator="GreaterThanThreshold",
        Threshold=0,
    )
    [found] = cloudwatch.describe_alarms(AlarmNames=["dead-letters"])["MetricAlarms"]
    print(f"{found['AlarmName']}: watches {found['Dimensions'][0]['Value']}")


there_and_back("")
there_and_back(".fifo")
failing_function()
alarm()
try:
    sqs.get_queue_url(QueueName="missing")
except sqs.exceptions.QueueDoesNotExist:
    print("missing: no such queue")
