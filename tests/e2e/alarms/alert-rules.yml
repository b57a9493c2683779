# For `promtool test rules`.
rule_files:
  - ../../../examples/prometheus/alerts.yml

tests:
  - interval: 1m
    input_series:
      - series: nixie_queue_dead_letter_arrivals_total{queue="dlq"}
        values: 0 0 1x20
      - series: nixie_queue_redrive_policy_info{queue="dlq",source="jobs"}
        values: 1x20
      - series: nixie_queue_oldest_message_age_seconds{queue="dlq"}
        values: 86000+60x20
      - series: nixie_queue_oldest_message_age_seconds{queue="jobs"}
        values: 90000+60x20
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 3m
        exp_samples:
          - { labels: 'ALERTS{alertname="DeadLettersArriving",alertstate="firing",queue="dlq",severity="page"}', value: 1 }
      - expr: ALERTS{alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - { labels: 'ALERTS{alertname="DeadLettersWaiting",alertstate="firing",queue="dlq",severity="ticket"}', value: 1 }
          - { labels: 'ALERTS{alertname="QueueStalled",alertstate="firing",queue="jobs",severity="ticket"}', value: 1 }
