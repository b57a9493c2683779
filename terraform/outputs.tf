output "queue_url" {
  description = "Send to and receive from this."
  value       = aws_sqs_queue.this.url
}

output "queue_arn" {
  description = "For a subscription, a trigger or a policy."
  value       = aws_sqs_queue.this.arn
}

output "dead_letter_queue_url" {
  description = "Give this to dlq."
  value       = aws_sqs_queue.dead_letters.url
}

output "dead_letter_queue_arn" {
  description = "For a move task or a policy."
  value       = aws_sqs_queue.dead_letters.arn
}

output "alarm_topic_arn" {
  description = "Both alarms publish here. Subscribe a pager to it."
  value       = aws_sns_topic.alarms.arn
}
