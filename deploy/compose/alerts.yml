groups:
  - name: oncorisk
    rules:
      - alert: OncoriskDown
        expr: up{job="oncorisk"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The daemon does not answer, or refuses the metrics key.

      - alert: OncoriskCannotRecord
        expr: oncorisk_ready == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The audit log cannot be written, so nobody is scored. Check the disk.

      - alert: OncoriskFailingRequests
        expr: >
          sum by (instance) (rate(oncorisk_requests_total{status=~"5.."}[5m]))
          / sum by (instance) (rate(oncorisk_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: More than 1% of requests get a server error or are shed.

      - alert: OncoriskSlowScores
        expr: >
          histogram_quantile(0.99, sum by (instance, le)
          (rate(oncorisk_request_duration_seconds_bucket{route="/v1/models/{name}/score"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 1% of scores take over a second.

      - alert: OncoriskInvalidPatients
        expr: >
          sum by (instance, model) (rate(oncorisk_scores_total{status="invalid"}[30m]))
          / sum by (instance, model) (rate(oncorisk_scores_total[30m])) > 0.2
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Over a fifth of patients sent to {{ $labels.model }} are invalid. A client may have changed.

      - alert: OncoriskLongWriteAheadLog
        expr: oncorisk_wal_bytes > 512 * 1024 * 1024
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Another program holds a read open on the database, which also delays erasures.

      - alert: OncoriskModelOffered
        expr: oncorisk_model_version_offered == 1
        for: 1h
        labels: {severity: info}
        annotations:
          summary: A release brought version {{ $labels.version }} of {{ $labels.model }}, which awaits an admin.
