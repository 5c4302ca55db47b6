# For `promtool test rules`: ten healthy minutes raise nothing, and then each fault raises its alert.
rule_files: [../../deploy/compose/alerts.yml]

tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="oncorisk", instance="a"}', values: 1x10 0x80}
      - {series: 'oncorisk_ready{instance="a"}', values: 1x10 0x80}
      - {series: 'oncorisk_wal_bytes{instance="a"}', values: 800000x10 900000000x80}
      - {series: 'oncorisk_requests_total{instance="a", status="200"}', values: 0+100x90}
      - {series: 'oncorisk_requests_total{instance="a", status="503"}', values: 0x10 5+5x80}
      - {series: 'oncorisk_scores_total{instance="a", model="m", status="scored"}', values: 0+10x90}
      - {series: 'oncorisk_scores_total{instance="a", model="m", status="invalid"}', values: 0x10 9+9x80}
      - series: 'oncorisk_model_version_offered{instance="a", model="m", version="2"}'
        values: _x10 1x80
      - series: 'oncorisk_request_duration_seconds_bucket{instance="a", route="/v1/models/{name}/score", le="1"}'
        values: 0+100x10 1090+90x80
      - series: 'oncorisk_request_duration_seconds_bucket{instance="a", route="/v1/models/{name}/score", le="10"}'
        values: 0+100x91
      - series: 'oncorisk_request_duration_seconds_bucket{instance="a", route="/v1/models/{name}/score", le="+Inf"}'
        values: 0+100x91
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 10m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 85m
        exp_samples:
          - {labels: '{alertname="OncoriskDown"}', value: 1}
          - {labels: '{alertname="OncoriskCannotRecord"}', value: 1}
          - {labels: '{alertname="OncoriskFailingRequests"}', value: 1}
          - {labels: '{alertname="OncoriskSlowScores"}', value: 1}
          - {labels: '{alertname="OncoriskInvalidPatients"}', value: 1}
          - {labels: '{alertname="OncoriskLongWriteAheadLog"}', value: 1}
          - {labels: '{alertname="OncoriskModelOffered"}', value: 1}
