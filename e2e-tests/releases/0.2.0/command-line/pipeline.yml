connections:
  workday:
    username: isu
    password: ${env:WORKDAY_PASSWORD}
    freshness: 26 h
warehouses:
  main: dw.duckdb
resources:
  pipelines:
    payroll:
      catalog: main
      schema: hr
      ingestion_definition:
        connection_name: workday
        objects:
          - report:
              source_url: '@JOURNAL@'
              destination_table: journal
              table_configuration:
                primary_keys: [Journal_ID]
                sequence_by: [Journal_Date]
                workday_report_parameters:
                  parameters:
                    Date_Start: '{ coalesce(current_offset(), date("2025-01-01")) }'
                    Date_End: '{ current_date() }'
              options:
                columns.naming: snake_case
                columns.decimal: DECIMAL(38, 6)
                columns.on-new: fail
                column.Journal_Date.name: booked
                column.Amount.type: DECIMAL(18, 2)
                on-bad-row: set-aside
                bad-rows.max: 10
                track-changes: true
                child-views: true
          - report:
              source_url: '@JOURNAL@'
              destination_table: keyless
              table_configuration:
                sequence_by: [Journal_Date]
                include_columns: [Amount]
                workday_report_parameters:
                  parameters:
                    Date_Start: '{ coalesce(current_offset(), date("2025-01-01")) }'
                    Date_End: '{ current_date() }'
          - report:
              source_url: '@JOURNAL@'
              destination_table: hidden
              table_configuration:
                primary_keys: [Journal_ID]
                include_columns: [Amount]
                workday_report_parameters:
                  parameters:
                    Date_Start: '{ coalesce(current_offset(), date("2025-01-01")) }'
                    Date_End: '{ current_date() }'
              options:
                deletes.sweep-range: all
          - report:
              source_url: '@JOURNAL@'
              destination_table: to_date
              table_configuration:
                primary_keys: [Journal_ID]
                include_columns: [Amount]
              options:
                partition.as_of.prompt: Date_End
                partition.as_of.from: 2025-01-05
                partition.as_of.every: week
                partition.as_of.reread: 2
