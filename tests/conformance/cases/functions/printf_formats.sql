-- A format that is invalid, or does not suit its arguments, gives NULL.

CREATE TABLE formats (
  f STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_formats.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  f,
  PRINTF(f, 'héllo', 65, TIMESTAMP '2024-01-01 00:00:00'),
  PRINTF(f)
FROM formats;
