# nixie --functions --resources examples/resources/nixie.yaml
region: us-east-1

queues:
  orders:
    visibility_timeout: 10
    dead_letter_queue: orders-dlq
    max_receive_count: 3
  orders-dlq:
    message_retention_period: 1209600
    tags:
      nixie:replay: base=30s cap=15m attempts=3
  pager:

topics:
  shop:
  alerts:

subscriptions:
  - topic: shop
    queue: orders
    raw_message_delivery: true
    filter_policy: { kind: [order] }
  - topic: alerts
    queue: pager

functions:
  charge:
    code: charge.py
    runtime: python3.11
    handler: charge.handler
    environment:
      CURRENCY: EUR

triggers:
  - queue: orders
    function: charge
    batch_size: 1

alarms:
  orders-dead-letters:
    queue: orders-dlq
    metric_name: ApproximateNumberOfMessagesVisible
    statistic: Maximum
    period: 10
    evaluation_periods: 1
    comparison_operator: GreaterThanThreshold
    threshold: 0
    alarm_actions: { topic: alerts }
