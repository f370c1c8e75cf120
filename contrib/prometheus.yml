# Scrapes `heaptop serve`. List each host under `targets`.
global:
  scrape_interval: 15s

rule_files:
  - heaptop.rules.yml

scrape_configs:
  - job_name: heaptop
    static_configs:
      - targets: ["127.0.0.1:9464"]
