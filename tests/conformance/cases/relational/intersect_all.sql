-- A row comes as often as on the side that has fewer of it.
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
SELECT bird, flock FROM morning INTERSECT ALL SELECT bird, flock FROM evening;
