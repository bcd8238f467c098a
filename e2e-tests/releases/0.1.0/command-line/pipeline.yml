variables:
  area: {default: hr}
targets:
  dev: {default: true, mode: development}
  prod:
    variables: {area: payroll}
connections:
  workday:
    username: isu
    password: ${env:WORKDAY_PASSWORD}
    http.max-concurrent-requests: 2
warehouses:
  main: dw.duckdb
resources:
  jobs:
    nightly: {name: nightly}
  pipelines:
    payroll:
      catalog: main
      schema: ${var.area}
      serverless: true
      ingestion_definition:
        connection_name: workday
        objects:
          - report:
              source_url: '@JOURNAL@'
              destination_table: journal
              table_configuration:
                primary_keys: [journal_id]
                sequence_by: [Journal_Date]
                exclude_columns: [Memo]
                row_filter: Journal_ID != "J00000002" AND NOT REGEXP(Journal_ID, '^J\d+13$') AND Journal_Date >= DATE '2025-01-01'
                workday_report_parameters:
                  parameters:
                    Date_Start: '{ coalesce(current_offset(), date("2025-01-01")) }'
                    Date_End: '{ current_date() }'
              options:
                cursor.lookback: 2 d
                deletes.sweep-range: 30 d
                deletes.mode: soft
          - report:
              source_url: '@JOURNAL@'
              destination_table: journal_history
              table_configuration:
                primary_keys: Journal_ID
                sequence_by: Journal_Date
                include_columns: [Amount]
                scd_type: SCD_TYPE_2
                workday_report_parameters:
                  incremental: true
                  report_parameters:
                    - {key: Date_Start, value: 'date_sub(current_date(), 7)'}
                    - {key: Date_End, value: current_date()}
          - report:
              source_url: '@WORKERS@'
