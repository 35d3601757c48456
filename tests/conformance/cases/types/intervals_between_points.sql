-- A difference in parentheses with a unit is an interval.
CREATE TABLE moments (
  d DATE,
  t TIME(0),
  ts TIMESTAMP(3),
  ts9 TIMESTAMP(9)
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/t_moments.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  (ts - TIMESTAMP '2023-01-31 00:00:00') DAY,
  (ts - TIMESTAMP '2023-01-31 00:00:00') MONTH,
  (d - DATE '2000-01-01') YEAR,
  (d - DATE '2000-01-01') DAY,
  (t - TIME '12:00:00') HOUR
FROM moments;
