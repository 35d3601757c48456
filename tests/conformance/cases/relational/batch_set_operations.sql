-- INTERSECT and EXCEPT, with and without ALL, give only final rows.
-- compare: unordered
SET 'execution.runtime-mode' = 'batch';
CREATE TABLE morning (
  bird STRING,
  flock INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_morning.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE evening (
  bird STRING,
  flock INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_evening.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT 1 AS op, bird, flock FROM (SELECT * FROM morning INTERSECT SELECT * FROM evening)
UNION ALL SELECT 2, bird, flock FROM (SELECT * FROM morning INTERSECT ALL SELECT * FROM evening)
UNION ALL SELECT 3, bird, flock FROM (SELECT * FROM morning EXCEPT SELECT * FROM evening)
UNION ALL SELECT 4, bird, flock FROM (SELECT * FROM morning EXCEPT ALL SELECT * FROM evening);
