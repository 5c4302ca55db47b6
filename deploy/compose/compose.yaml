# docs/install.md has the steps. Both ports are published on loopback only: put a proxy that ends
# TLS in front of 8080.
name: oncorisk

services:
  oncorisk:
    build: ../..
    image: oncorisk
    environment:
      ONCORISK_BEHIND_PROXY: "true"
      ONCORISK_KEY_FILE: /var/lib/oncorisk/admin.key
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["data:/var/lib/oncorisk"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v2.42.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./alerts.yml:/etc/prometheus/alerts.yml:ro
      - ./metrics.key:/etc/prometheus/metrics.key:ro
      - prometheus:/prometheus
    depends_on:
      oncorisk: {condition: service_healthy}
    restart: unless-stopped

volumes:
  data:
  prometheus:
