-- A table that is joined to itself needs an alias.

CREATE TABLE offices (
  city STRING,
  building STRING,
  desks INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_offices.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT 1 AS present FROM offices, offices;
