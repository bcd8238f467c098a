CREATE TABLE report (
  Journal_ID STRING, Journal_Date DATE, Amount DECIMAL(18, 2), PRIMARY KEY (Journal_ID) NOT ENFORCED
) WITH ('connector' = 'workday', 'url' = '@JOURNAL@', 'username' = 'isu', 'password' = '${env:WORKDAY_PASSWORD}',
  'cursor.column' = 'Journal_Date', 'cursor.start-prompt' = 'Date_Start', 'cursor.end-prompt' = 'Date_End',
  'cursor.start' = 'coalesce(current_offset(), date("2025-01-01"))', 'cursor.end' = '2025-02-12');

CREATE TABLE stage (Journal_ID STRING PRIMARY KEY NOT ENFORCED, Amount DECIMAL(18, 2))
WITH ('load.kind' = 'stage', 'load.from' = 'report', 'load.cursor' = 'Journal_Date');

CREATE TABLE sat (Journal_ID STRING PRIMARY KEY NOT ENFORCED, Amount DECIMAL(18, 2))
WITH ('load.kind' = 'fact', 'load.from' = 'stage', 'load.cursor' = '_loaded_at', 'load.write' = 'history');

CREATE TABLE pit WITH ('load.kind' = 'pit', 'pit.hub' = 'stage', 'pit.key' = 'Journal_ID',
  'pit.satellites' = 'sat', 'pit.time' = '__START_AT', 'load.cursor' = '_loaded_at');

CALL sys.run_all();
CALL sys.run_load(table_name => 'stage', full_refresh => true);
SELECT * FROM stage_increment_source;
SELECT * FROM pit ORDER BY Journal_ID LIMIT 1;
