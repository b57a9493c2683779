// Dead letters of a queue, a FIFO queue and a function, with the AWS SDK for Go v2.
package main

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	cloudwatchtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	lambdatypes "github.com/aws/aws-sdk-go-v2/service/lambda/types"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
)

var (
	ctx      = context.Background()
	settings = must(config.LoadDefaultConfig(ctx))
	queues   = sqs.NewFromConfig(settings)
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func attribute(url *string, name types.QueueAttributeName) string {
	input := sqs.GetQueueAttributesInput{QueueUrl: url, AttributeNames: []types.QueueAttributeName{name}}
	return must(queues.GetQueueAttributes(ctx, &input)).Attributes[string(name)]
}

func createQueue(name string, attributes map[string]string) (url *string, arn string) {
	if strings.HasSuffix(name, ".fifo") {
		attributes["FifoQueue"] = "true"
	}
	url = must(queues.CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: &name, Attributes: attributes})).QueueUrl
	return url, attribute(url, "QueueArn")
}

func receive(url *string, wait int32) []types.Message {
	return must(queues.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{
		QueueUrl: url, WaitTimeSeconds: wait,
		MessageSystemAttributeNames: []types.MessageSystemAttributeName{"All"}, MessageAttributeNames: []string{"All"},
	})).Messages
}

func thereAndBack(suffix string) {
	name := "orders" + suffix
	dlq, dlqArn := createQueue("orders-dlq"+suffix, map[string]string{})
	policy := fmt.Sprintf(`{"deadLetterTargetArn": %q, "maxReceiveCount": 2}`, dlqArn)
	queue, queueArn := createQueue(name, map[string]string{"RedrivePolicy": policy})

	topics := sns.NewFromConfig(settings)
	topic := sns.CreateTopicInput{Name: &name}
	order := sns.PublishInput{Message: new("2 × café")}
	if suffix != "" {
		topic.Attributes = map[string]string{"FifoTopic": "true"}
		order.MessageGroupId, order.MessageDeduplicationId = new("customer-7"), new("order-1")
	}
	order.TopicArn = must(topics.CreateTopic(ctx, &topic)).TopicArn
	must(topics.Subscribe(ctx, &sns.SubscribeInput{
		TopicArn: order.TopicArn, Protocol: new("sqs"), Endpoint: &queueArn,
		Attributes: map[string]string{"RawMessageDelivery": "true"},
	}))
	must(topics.Publish(ctx, &order))

	// Each delivery is handed back, so the third receive moves the message to the DLQ.
	for messages := receive(queue, 1); len(messages) > 0; messages = receive(queue, 1) {
		fmt.Printf("%s: receive %s of %s\n", name, messages[0].Attributes["ApproximateReceiveCount"], *messages[0].Body)
		must(queues.ChangeMessageVisibility(ctx, &sqs.ChangeMessageVisibilityInput{
			QueueUrl: queue, ReceiptHandle: messages[0].ReceiptHandle, VisibilityTimeout: 0,
		}))
	}
	fmt.Printf("%s: %s dead letter\n", name, attribute(dlq, "ApproximateNumberOfMessages"))

	must(queues.StartMessageMoveTask(ctx, &sqs.StartMessageMoveTaskInput{SourceArn: &dlqArn}))
	message := receive(queue, 20)[0]
	must(queues.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: queue, ReceiptHandle: message.ReceiptHandle}))
	fmt.Printf("%s: %s is back\n", name, *message.Body)
}

func failingFunction() {
	dlq, dlqArn := createQueue("charge-dlq", nil)
	var code bytes.Buffer
	archive := zip.NewWriter(&code)
	source := "exports.handler = async () => { throw new Error('card declined'); };"
	must(must(archive.Create("index.js")).Write([]byte(source)))
	must(0, archive.Close())

	functions := lambda.NewFromConfig(settings)
	arn := must(functions.CreateFunction(ctx, &lambda.CreateFunctionInput{
		FunctionName: new("charge"), Runtime: "nodejs20.x", Handler: new("index.handler"),
		Role:             new("arn:aws:iam::000000000000:role/charge"),
		Code:             &lambdatypes.FunctionCode{ZipFile: code.Bytes()},
		DeadLetterConfig: &lambdatypes.DeadLetterConfig{TargetArn: &dlqArn},
	})).FunctionArn
	must(functions.PutFunctionEventInvokeConfig(ctx, &lambda.PutFunctionEventInvokeConfigInput{
		FunctionName: arn, MaximumRetryAttempts: new(int32(0)),
	}))
	must(functions.Invoke(ctx, &lambda.InvokeInput{FunctionName: arn, InvocationType: "Event", Payload: []byte("{}")}))
	fmt.Printf("charge: %s\n", *receive(dlq, 20)[0].MessageAttributes["ErrorMessage"].StringValue)
}

func alarm() {
	alarms := cloudwatch.NewFromConfig(settings)
	must(alarms.PutMetricAlarm(ctx, &cloudwatch.PutMetricAlarmInput{
		AlarmName: new("dead-letters"), Namespace: new("AWS/SQS"), MetricName: new("ApproximateNumberOfMessagesVisible"),
		Dimensions: []cloudwatchtypes.Dimension{{Name: new("QueueName"), Value: new("orders-dlq")}},
		Statistic:  "Maximum", Period: new(int32(60)), EvaluationPeriods: new(int32(1)),
		ComparisonOperator: "GreaterThanThreshold", Threshold: new(0.0),
	}))
	input := cloudwatch.DescribeAlarmsInput{AlarmNames: []string{"dead-letters"}}
	found := must(alarms.DescribeAlarms(ctx, &input)).MetricAlarms[0]
	fmt.Printf("%s: watches %s\n", *found.AlarmName, *found.Dimensions[0].Value)
}

func main() {
	if os.Getenv("AWS_ENDPOINT_URL") == "" {
		log.Fatal("Set AWS_ENDPOINT_URL to the server's address.")
	}
	thereAndBack("")
	thereAndBack(".fifo")
	failingFunction()
	alarm()
	_, err := queues.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: new("missing")})
	if _, ok := errors.AsType[*types.QueueDoesNotExist](err); ok {
		fmt.Println("missing: no such queue")
	}
}
