-- The shared columns come first and once, and each table still has its own.
-- compare: final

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
SELECT *, m.bird AS early, e.*
FROM morning AS m NATURAL FULL JOIN evening AS e;
