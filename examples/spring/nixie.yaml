queues:
  orders:
    visibility_timeout: 5
    dead_letter_queue: orders-dlq
    max_receive_count: 2
  orders-dlq:
