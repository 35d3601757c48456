-- Positions count characters, and those outside the text give the empty string.

CREATE TABLE positions (
  s STRING,
  n INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_positions.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  n,
  SUBSTRING(s, n),
  SUBSTRING(s, n, 2),
  SUBSTRING(s, n, 2147483647),
  SUBSTRING(s, 1, n),
  LEFT(s, n),
  RIGHT(s, n),
  LEFT(s, CAST(n AS TINYINT))
FROM positions;
