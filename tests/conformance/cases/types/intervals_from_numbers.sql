-- A cast to an interval counts a literal in the named unit, and a column in months or milliseconds.
CREATE TABLE pairs (
  a INT,
  b INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_pairs.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  CAST(5 AS INTERVAL DAY),
  CAST(-5 AS INTERVAL YEAR),
  CAST(a AS INTERVAL DAY),
  CAST(CAST(a AS BIGINT) AS INTERVAL YEAR),
  CAST(INTERVAL '90' MINUTE * a AS STRING),
  CAST(INTERVAL '7' MONTH * a AS STRING)
FROM pairs;
