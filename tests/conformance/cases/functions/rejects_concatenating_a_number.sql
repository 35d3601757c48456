-- The || operator does not turn a number into text.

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
  s || n
FROM positions;
