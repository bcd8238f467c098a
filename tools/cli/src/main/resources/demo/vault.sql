-- A small vault over the report. CALL sys.run_all() brings all of it up to date.
CREATE TABLE IF NOT EXISTS workday_journal (
  Journal_ID STRING, Journal_Date DATE, Amount DECIMAL(18, 2), Company STRING, Cost_Center STRING,
  PRIMARY KEY (Journal_ID) NOT ENFORCED
) WITH (
  'connector' = 'workday',
  'url' = '@URL@',
  'username' = 'isu', 'password' = '${file:@FOLDER@/password}',
  'cursor.column' = 'Journal_Date',
  'cursor.start-prompt' = 'Date_Start', 'cursor.end-prompt' = 'Date_End',
  'cursor.start' = '@FIRST_DAY@');

-- The mark, less the lookback, is pushed down, so Workday is asked only for recent days.
CREATE TABLE IF NOT EXISTS stage_journal (
  Journal_ID STRING, Journal_Date DATE, Amount DECIMAL(18, 2), Company STRING, Cost_Center STRING,
  PRIMARY KEY (Journal_ID) NOT ENFORCED
) WITH ('load.kind' = 'stage', 'load.from' = 'workday_journal',
  'load.cursor' = 'Journal_Date', 'load.lookback' = '7 days');

-- From here on no table needs a cursor: each follows the changes of those that it reads.
CREATE TABLE IF NOT EXISTS hub_journal (Journal_ID STRING PRIMARY KEY NOT ENFORCED)
WITH ('load.kind' = 'fact', 'load.from' = 'stage_journal',
  'load.write' = 'insert-new', 'load.protect' = 'true');

-- A line that is deleted from the stage has its version ended.
CREATE TABLE IF NOT EXISTS sat_amount (
  Journal_ID STRING PRIMARY KEY NOT ENFORCED, Journal_Date DATE, Amount DECIMAL(18, 2)
) WITH ('load.kind' = 'fact', 'load.from' = 'stage_journal', 'load.write' = 'history');

CREATE TABLE IF NOT EXISTS sat_costing (
  Journal_ID STRING PRIMARY KEY NOT ENFORCED, Company STRING, Cost_Center STRING
) WITH ('load.kind' = 'fact', 'load.from' = 'stage_journal', 'load.write' = 'history');

CREATE TABLE IF NOT EXISTS pit_journal WITH ('load.kind' = 'pit',
  'pit.hub' = 'hub_journal', 'pit.key' = 'Journal_ID', 'pit.satellites' = 'sat_amount;sat_costing',
  'pit.time' = '__START_AT');

CREATE VIEW IF NOT EXISTS payroll_versions AS
SELECT p.Journal_ID, p.pit_time, a.Journal_Date, a.Amount, c.Company, c.Cost_Center
FROM pit_journal p
LEFT JOIN sat_amount a ON a.Journal_ID = p.Journal_ID AND a.`__START_AT` = p.sat_amount_time
LEFT JOIN sat_costing c ON c.Journal_ID = p.Journal_ID AND c.`__START_AT` = p.sat_costing_time;

CREATE TABLE IF NOT EXISTS fact_payroll (
  Journal_ID STRING PRIMARY KEY NOT ENFORCED, Journal_Date DATE, Amount DECIMAL(18, 2),
  Company STRING, Cost_Center STRING, pit_time TIMESTAMP_LTZ(6)
) WITH ('load.kind' = 'fact', 'load.from' = 'payroll_versions',
  'load.sequence-by' = 'pit_time', 'load.delete-when' = 'Journal_Date IS NULL');

-- An aggregate. Only the groups that gained or lost a line are summed again.
CREATE VIEW IF NOT EXISTS pay_by_month AS
SELECT Cost_Center, FLOOR(Journal_Date TO MONTH) AS period_start, COUNT(*) AS line_count, SUM(Amount) AS total
FROM fact_payroll GROUP BY Cost_Center, FLOOR(Journal_Date TO MONTH);

CREATE TABLE IF NOT EXISTS fact_monthly_pay WITH ('load.kind' = 'fact', 'load.from' = 'pay_by_month');
