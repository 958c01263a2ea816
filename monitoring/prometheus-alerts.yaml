# Prometheus alert rules. docs/operations.md describes the metrics.
groups:
  - name: fluss-tiering
    rules:
      - alert: FlussTieringTablePaused
        expr: flink_jobmanager_job_operator_coordinator_enumerator_table_paused == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "Table {{ $labels.table }} is paused"
          description: Run the status command for the cause and what to do.

      # Five times Fluss's default freshness. Set it above your longest.
      - alert: FlussTieringTableBehind
        expr: flink_jobmanager_job_operator_coordinator_enumerator_table_lagSeconds > 900
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Rows of {{ $labels.table }} have waited for {{ $value | humanizeDuration }}"
          description: Run the status command. If it shows no error, give the job more readers.

      - alert: FlussTieringRoundsFailing
        expr: increase(flink_jobmanager_job_operator_coordinator_enumerator_table_failures[10m]) > 5
        labels:
          severity: warning
        annotations:
          summary: "Rounds of {{ $labels.table }} keep failing"
          description: Run the status command for the last error.

      - alert: FlussTieringMarksFailing
        expr: increase(flink_jobmanager_job_operator_coordinator_enumerator_table_markFailures[30m]) > 2
        labels:
          severity: warning
        annotations:
          summary: "Partitions or tags of {{ $labels.table }} cannot be marked"
          description: Downstream jobs are waiting. The TaskManager's log has the cause.

      - alert: FlussTieringUpkeepFailing
        expr: increase(flink_jobmanager_job_operator_coordinator_enumerator_table_upkeepFailures[1h]) > 5
        labels:
          severity: warning
        annotations:
          summary: "Compaction or expiry of {{ $labels.table }} keeps failing"
          description: Small files are piling up. The TaskManager's log has the cause.

      - alert: FlussTieringAbsent
        expr: absent(flink_jobmanager_job_operator_coordinator_enumerator_table_paused)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No job reports a tiered table
          description: Check that the job runs, and that Prometheus scrapes its JobManager.
