-- NOT IN keeps a row that differs from each other row in a column where neither is NULL.
-- compare: final

CREATE TABLE morning (
  bird STRING, flock INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_morning.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE evening (
  bird STRING, flock INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_evening.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT bird, flock FROM morning WHERE (bird, flock) NOT IN (SELECT bird, flock FROM evening);
