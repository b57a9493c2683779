groups:
  - name: dead-letters
    rules:
      - alert: DeadLettersArriving
        expr: increase(nixie_queue_dead_letter_arrivals_total[5m]) > 0
        labels:
          severity: page
        annotations:
          summary: "Messages are dying into {{ $labels.queue }}"

      - alert: DeadLettersWaiting
        expr: |
          nixie_queue_oldest_message_age_seconds > 24 * 3600
          and on (instance, region, queue) nixie_queue_redrive_policy_info
        labels:
          severity: ticket
        annotations:
          summary: "A dead letter has been in {{ $labels.queue }} for over a day"

      - alert: MessagesExpiring
        expr: increase(nixie_queue_expired_total[15m]) > 0
        labels:
          severity: ticket
        annotations:
          summary: "Messages in {{ $labels.queue }} reached the end of their retention and were deleted"

      - alert: QueueStalled
        expr: |
          nixie_queue_oldest_message_age_seconds > 1800
          unless on (instance, region, queue) nixie_queue_redrive_policy_info
        for: 5m
        labels:
          severity: ticket
        annotations:
          summary: "A message has been in {{ $labels.queue }} for over half an hour"

      - alert: NotificationsFailing
        expr: increase(nixie_topic_failed_total[5m]) > 0
        labels:
          severity: page
        annotations:
          summary: "Notifications of {{ $labels.topic }} could not be delivered"

  - name: server
    rules:
      - alert: NixieDown
        expr: up{job="nixie"} == 0
        for: 1m
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.instance }} does not answer, or cannot reach its store"

      - alert: DiskNearlyFull
        expr: nixie_disk_nearly_full == 1
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.instance }} refuses sends until disk space is freed"

      - alert: SlowCommits
        expr: histogram_quantile(0.99, rate(nixie_commit_duration_seconds_bucket[5m])) > 0.25
        for: 10m
        labels:
          severity: ticket
        annotations:
          summary: "One commit in a hundred on {{ $labels.instance }} takes over 250 ms"
