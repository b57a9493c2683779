data "aws_caller_identity" "this" {}
data "aws_partition" "this" {}
data "aws_region" "this" {}

locals {
  suffix    = var.fifo ? ".fifo" : ""
  names     = { queue = "${var.name}${local.suffix}", dead_letters = "${var.name}-dlq${local.suffix}" }
  partition = data.aws_partition.this.partition
  account   = data.aws_caller_identity.this.account_id

  # Worked out beforehand, so that each queue is made with its policies and the two can refer to each other.
  arns = {
    for role, name in local.names :
    role => "arn:${local.partition}:sqs:${data.aws_region.this.region}:${local.account}:${name}"
  }
}

data "aws_iam_policy_document" "access" {
  for_each = local.names

  statement {
    sid       = "Owner"
    actions   = ["sqs:*"]
    resources = [local.arns[each.key]]
    principals {
      type        = "AWS"
      identifiers = ["arn:${local.partition}:iam::${local.account}:root"]
    }
  }

  dynamic "statement" {
    for_each = length(var.reader_accounts) > 0 ? [1] : []
    content {
      sid = "Readers"
      actions = [
        "sqs:ChangeMessageVisibility", "sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:GetQueueUrl",
        "sqs:ReceiveMessage",
      ]
      resources = [local.arns[each.key]]
      principals {
        type        = "AWS"
        identifiers = [for account in var.reader_accounts : "arn:${local.partition}:iam::${account}:root"]
      }
    }
  }

  dynamic "statement" {
    for_each = each.key == "queue" && length(var.sender_topic_arns) > 0 ? [1] : []
    content {
      sid       = "Topics"
      actions   = ["sqs:SendMessage"]
      resources = [local.arns.queue]
      principals {
        type        = "Service"
        identifiers = ["sns.amazonaws.com"]
      }
      condition {
        test     = "ArnEquals"
        variable = "aws:SourceArn"
        values   = var.sender_topic_arns
      }
    }
  }
}

resource "aws_sqs_queue" "dead_letters" {
  name                      = local.names.dead_letters
  fifo_queue                = var.fifo
  message_retention_seconds = 1209600
  policy                    = data.aws_iam_policy_document.access["dead_letters"].json
  redrive_allow_policy      = jsonencode({ redrivePermission = "byQueue", sourceQueueArns = [local.arns.queue] })
  tags                      = merge(var.tags, var.dead_letter_queue_tags)
}

resource "aws_sqs_queue" "this" {
  name                        = local.names.queue
  fifo_queue                  = var.fifo
  content_based_deduplication = var.content_based_deduplication
  visibility_timeout_seconds  = var.visibility_timeout_seconds
  message_retention_seconds   = var.message_retention_seconds
  policy                      = data.aws_iam_policy_document.access["queue"].json
  tags                        = merge(var.tags, var.queue_tags)

  redrive_policy = jsonencode({
    deadLetterTargetArn = aws_sqs_queue.dead_letters.arn
    maxReceiveCount     = var.max_receive_count
  })
}
