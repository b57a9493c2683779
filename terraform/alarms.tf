resource "aws_sns_topic" "alarms" {
  name = "${var.name}${var.fifo ? "-fifo" : ""}-alarms"
  tags = var.tags
}

resource "aws_sns_topic_subscription" "email" {
  for_each = var.alarm_emails

  topic_arn = aws_sns_topic.alarms.arn
  protocol  = "email"
  endpoint  = each.value
}

locals {
  alarms = {
    dead-letters = {
      queue       = aws_sqs_queue.dead_letters.name
      description = "There are dead letters. To see their causes: dlq why ${local.names.dead_letters}"
      statistic   = "Maximum"
      threshold   = 0
      periods     = 1
    }
    backlog = {
      queue       = aws_sqs_queue.this.name
      description = "Over ${var.backlog_threshold} messages are waiting in ${local.names.queue}."
      statistic   = "Minimum"
      threshold   = var.backlog_threshold
      periods     = 5
    }
  }
}

# Both watch the depth: NumberOfMessagesSent does not count messages that are moved to a DLQ.
resource "aws_cloudwatch_metric_alarm" "this" {
  for_each = local.alarms

  alarm_name          = "${local.names.queue}-${each.key}"
  alarm_description   = each.value.description
  namespace           = "AWS/SQS"
  metric_name         = "ApproximateNumberOfMessagesVisible"
  dimensions          = { QueueName = each.value.queue }
  statistic           = each.value.statistic
  comparison_operator = "GreaterThanThreshold"
  threshold           = each.value.threshold
  period              = var.alarm_period_seconds
  evaluation_periods  = each.value.periods
  treat_missing_data  = "notBreaching" # AWS publishes nothing for an idle queue.
  alarm_actions       = [aws_sns_topic.alarms.arn]
  tags                = var.tags
}
