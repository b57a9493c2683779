# A topic feeds a queue, which triggers a function. A dead letter sets off an alarm.
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

variable "endpoint" {
  type    = string
  default = "http://localhost:4566"
}

variable "alarm_emails" {
  description = "These need a server with --smtp-url and --mail-from."
  type        = set(string)
  default     = []
}

variable "max_receive_count" {
  type    = number
  default = 3
}

provider "aws" {
  region                  = "us-east-1"
  skip_metadata_api_check = true

  endpoints {
    cloudwatch = var.endpoint
    iam        = var.endpoint
    lambda     = var.endpoint
    sns        = var.endpoint
    sqs        = var.endpoint
    sts        = var.endpoint
  }
}

module "orders" {
  source = "../../terraform"

  name                       = "orders"
  max_receive_count          = var.max_receive_count
  visibility_timeout_seconds = 3
  sender_topic_arns          = [aws_sns_topic.shop.arn]
  reader_accounts            = ["111122223333"]
  alarm_emails               = var.alarm_emails
  alarm_period_seconds       = 10
  tags                       = { team = "shop" }
}

module "payments" {
  source = "../../terraform"

  name                        = "payments"
  fifo                        = true
  content_based_deduplication = true
  queue_tags                  = { "nixie:retry" = "base=1s cap=5m" }
}

resource "aws_sns_topic" "shop" {
  name = "shop"
}

resource "aws_sns_topic_subscription" "orders" {
  topic_arn            = aws_sns_topic.shop.arn
  protocol             = "sqs"
  endpoint             = module.orders.queue_arn
  raw_message_delivery = true
  filter_policy        = jsonencode({ kind = ["order"] })
}

# zip -j charge.zip ../resources/charge.py
resource "aws_lambda_function" "charge" {
  function_name    = "charge"
  role             = "arn:aws:iam::000000000000:role/charge"
  runtime          = "python3.11"
  handler          = "charge.handler"
  filename         = "charge.zip"
  source_code_hash = filebase64sha256("charge.zip")

  environment {
    variables = { CURRENCY = "EUR" }
  }
}

resource "aws_lambda_event_source_mapping" "charge" {
  event_source_arn = module.orders.queue_arn
  function_name    = aws_lambda_function.charge.arn
  batch_size       = 1
}
