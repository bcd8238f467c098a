CREATE VIEW hr.sums AS
SELECT FLOOR(booked TO MONTH) AS period_start, SUM(amount) AS total FROM hr.journal GROUP BY FLOOR(booked TO MONTH);

CREATE VIEW hr.touched AS SELECT FLOOR(booked TO MONTH) AS period_start, _loaded_at FROM hr.journal_changes;

CREATE TABLE hr.totals WITH ('load.kind' = 'fact', 'load.from' = 'sums',
  'load.group' = 'period_start', 'load.changes' = 'touched', 'load.cursor' = '_loaded_at');

CREATE TABLE hr.stage WITH ('load.kind' = 'stage', 'load.from' = 'hidden',
  'load.key' = 'Journal_ID', 'load.track-changes' = 'true');
