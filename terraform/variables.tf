variable "name" {
  description = "The queue's name, without .fifo. Its DLQ is NAME-dlq."
  type        = string

  validation {
    condition     = can(regex("^[A-Za-z0-9_-]{1,71}$", var.name))
    error_message = "A name is 1 to 71 letters, digits, hyphens and underscores. For a FIFO queue, set fifo = true."
  }
}

variable "fifo" {
  description = "Makes both queues FIFO, and adds .fifo to their names."
  type        = bool
  default     = false
}

variable "content_based_deduplication" {
  description = "For a FIFO queue: messages with the same body are duplicates."
  type        = bool
  default     = false
}

variable "max_receive_count" {
  description = "How many times a message is delivered before it becomes a dead letter."
  type        = number
  default     = 5
}

variable "visibility_timeout_seconds" {
  description = "How long a consumer has for a message."
  type        = number
  default     = 30
}

variable "message_retention_seconds" {
  description = "How long the queue keeps a message. A standard dead letter keeps its age, so stay well below the DLQ's 14 days."
  type        = number
  default     = 345600
}

variable "reader_accounts" {
  description = "Ids of other AWS accounts that may receive and delete the messages of both queues."
  type        = list(string)
  default     = []

  validation {
    condition     = alltrue([for account in var.reader_accounts : can(regex("^[0-9]{12}$", account))])
    error_message = "An account id is 12 digits, in quotes."
  }
}

variable "sender_topic_arns" {
  description = "Topics that may send to the queue."
  type        = list(string)
  default     = []
}

variable "alarm_emails" {
  description = "Addresses that both alarms are sent to. Each must confirm, by the link in a first e-mail."
  type        = set(string)
  default     = []
}

variable "backlog_threshold" {
  description = "The backlog alarm goes on when more messages than this have been waiting for five periods."
  type        = number
  default     = 1000
}

variable "alarm_period_seconds" {
  description = "The period of both alarms. AWS needs a multiple of 60; Nixie also takes 10, 20 and 30."
  type        = number
  default     = 60
}

variable "tags" {
  description = "Tags for all that the module makes."
  type        = map(string)
  default     = {}
}

variable "queue_tags" {
  description = "More tags for the queue, such as nixie:retry."
  type        = map(string)
  default     = {}
}

variable "dead_letter_queue_tags" {
  description = "More tags for the DLQ, such as nixie:replay."
  type        = map(string)
  default     = {}
}
