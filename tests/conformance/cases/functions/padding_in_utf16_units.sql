-- LPAD and RPAD count an emoji twice, and half of one is a question mark.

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
  LPAD(s, n, 'xy'),
  RPAD(s, n, 'xy'),
  RPAD(s, n, ''),
  LPAD('a', n, s),
  RPAD('a', n, s)
FROM positions;
