-- OVERLAY ignores a start outside the text, and drops the rest for a length below one.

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
  OVERLAY(s PLACING 'XY' FROM n),
  OVERLAY(s PLACING '' FROM n),
  OVERLAY(s PLACING 'X' FROM 1 FOR n),
  OVERLAY(s PLACING '🙂' FROM CAST(n AS BIGINT))
FROM positions;
