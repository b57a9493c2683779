import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.cloudwatch.CloudWatchClient;
import software.amazon.awssdk.services.cloudwatch.model.Dimension;
import software.amazon.awssdk.services.lambda.LambdaClient;
import software.amazon.awssdk.services.sns.SnsClient;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.Message;
import software.amazon.awssdk.services.sqs.model.QueueDoesNotExistException;

/** Dead letters of a queue, a FIFO queue and a function, with the AWS SDK for Java v2. */
public class DeadLetters {
  static final URI ENDPOINT = URI.create(System.getenv("AWS_ENDPOINT_URL"));
  static final SqsClient sqs = SqsClient.builder().endpointOverride(ENDPOINT).build();
  static final SnsClient sns = SnsClient.builder().endpointOverride(ENDPOINT).build();
  static final LambdaClient lambda = LambdaClient.builder().endpointOverride(ENDPOINT).build();
  static final CloudWatchClient cloudWatch = CloudWatchClient.builder().endpointOverride(ENDPOINT).build();

  record Queue(String url) {
    static Queue create(String name, Map<String, String> attributes) {
      var all = new HashMap<>(attributes);
      if (name.endsWith(".fifo")) all.put("FifoQueue", "true");
      return new Queue(sqs.createQueue(r -> r.queueName(name).attributesWithStrings(all)).queueUrl());
    }

    String attribute(String name) {
      return sqs.getQueueAttributes(r -> r.queueUrl(url).attributeNamesWithStrings(name)).attributesAsStrings().get(name);
    }

    String arn() {
      return attribute("QueueArn");
    }

    List<Message> receive(int wait) {
      return sqs.receiveMessage(r -> r.queueUrl(url).waitTimeSeconds(wait)
          .messageSystemAttributeNamesWithStrings("All").messageAttributeNames("All")).messages();
    }
  }

  static void thereAndBack(boolean fifo) {
    var suffix = fifo ? ".fifo" : "";
    var name = "orders" + suffix;
    var dlq = Queue.create("orders-dlq" + suffix, Map.of());
    var policy = "{\"deadLetterTargetArn\": \"%s\", \"maxReceiveCount\": 2}".formatted(dlq.arn());
    var queue = Queue.create(name, Map.of("RedrivePolicy", policy));
    var topic = sns.createTopic(r -> r.name(name).attributes(fifo ? Map.of("FifoTopic", "true") : Map.of())).topicArn();
    sns.subscribe(r -> r.topicArn(topic).protocol("sqs").endpoint(queue.arn())
        .attributes(Map.of("RawMessageDelivery", "true")));
    sns.publish(r -> {
      r.topicArn(topic).message("2 × café");
      if (fifo) r.messageGroupId("customer-7").messageDeduplicationId("order-1");
    });

    // Each delivery is handed back, so the third receive moves the message to the DLQ.
    for (var messages = queue.receive(1); !messages.isEmpty(); messages = queue.receive(1)) {
      var failed = messages.get(0);
      var count = failed.attributesAsStrings().get("ApproximateReceiveCount");
      System.out.printf("%s: receive %s of %s%n", name, count, failed.body());
      sqs.changeMessageVisibility(r -> r.queueUrl(queue.url()).receiptHandle(failed.receiptHandle()).visibilityTimeout(0));
    }
    System.out.printf("%s: %s dead letter%n", name, dlq.attribute("ApproximateNumberOfMessages"));

    sqs.startMessageMoveTask(r -> r.sourceArn(dlq.arn()));
    var message = queue.receive(20).get(0);
    sqs.deleteMessage(r -> r.queueUrl(queue.url()).receiptHandle(message.receiptHandle()));
    System.out.printf("%s: %s is back%n", name, message.body());
  }

  static void failingFunction() throws IOException {
    var dlq = Queue.create("charge-dlq", Map.of());
    var code = new ByteArrayOutputStream();
    try (var zip = new ZipOutputStream(code)) {
      zip.putNextEntry(new ZipEntry("index.js"));
      zip.write("exports.handler = async () => { throw new Error('card declined'); };".getBytes(StandardCharsets.UTF_8));
    }
    var arn = lambda.createFunction(r -> r.functionName("charge").runtime("nodejs20.x").handler("index.handler")
        .role("arn:aws:iam::000000000000:role/charge")
        .code(c -> c.zipFile(SdkBytes.fromByteArray(code.toByteArray())))
        .deadLetterConfig(d -> d.targetArn(dlq.arn()))).functionArn();
    lambda.putFunctionEventInvokeConfig(r -> r.functionName(arn).maximumRetryAttempts(0));
    lambda.invoke(r -> r.functionName(arn).invocationType("Event").payload(SdkBytes.fromUtf8String("{}")));
    System.out.println("charge: " + dlq.receive(20).get(0).messageAttributes().get("ErrorMessage").stringValue());
  }

  static void alarm() {
    cloudWatch.putMetricAlarm(r -> r.alarmName("dead-letters")
        .namespace("AWS/SQS").metricName("ApproximateNumberOfMessagesVisible")
        .dimensions(Dimension.builder().name("QueueName").value("orders-dlq").build())
        .statistic("Maximum").period(60).evaluationPeriods(1).comparisonOperator("GreaterThanThreshold").threshold(0.0));
    var found = cloudWatch.describeAlarms(r -> r.alarmNames("dead-letters")).metricAlarms().get(0);
    System.out.printf("%s: watches %s%n", found.alarmName(), found.dimensions().get(0).value());
  }

  public static void main(String[] arguments) throws IOException {
    thereAndBack(false);
    thereAndBack(true);
    failingFunction();
    alarm();
    try {
      sqs.getQueueUrl(r -> r.queueName("missing"));
    } catch (QueueDoesNotExistException expected) {
      System.out.println("missing: no such queue");
    }
  }
}
