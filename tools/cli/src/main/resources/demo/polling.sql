-- A job that keeps the table journals equal to the report: INSERT INTO target SELECT * FROM report
SET 'execution.runtime-mode' = 'streaming';
SET 'execution.checkpointing.interval' = '1 s';
SET 'restart-strategy.type' = 'none';
SET 'parallelism.default' = '2';

CREATE TEMPORARY TABLE report (
  Journal_ID STRING, Journal_Date DATE, Amount DECIMAL(18, 2),
  PRIMARY KEY (Journal_ID) NOT ENFORCED
) WITH (
  'connector' = 'workday',
  'url' = '@URL@',
  'username' = 'isu', 'password' = '${file:@FOLDER@/password}',
  'cursor.column' = 'Journal_Date',
  'cursor.start-prompt' = 'Date_Start', 'cursor.end-prompt' = 'Date_End',
  'cursor.start' = 'coalesce(current_offset(), date("@FIRST_DAY@"))',
  'scan.poll-interval' = '500 ms');

CREATE TEMPORARY TABLE target (
  Journal_ID STRING, Journal_Date DATE, Amount DECIMAL(18, 2),
  PRIMARY KEY (Journal_ID) NOT ENFORCED
) WITH (
  'connector' = 'jdbc', 'url' = 'jdbc:duckdb:@FOLDER@/warehouse.duckdb', 'table-name' = 'journals',
  'sink.buffer-flush.max-rows' = '1000', 'sink.buffer-flush.interval' = '200 ms');
