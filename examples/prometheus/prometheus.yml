# prometheus --config.file=examples/prometheus/prometheus.yml
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: nixie
    static_configs:
      - targets: ["localhost:4566"] # of a cluster, every node
    # With --keys, a key that has the right nixie:GetMetrics:
    # basic_auth: { username: prometheus, password_file: /etc/prometheus/nixie-secret }
