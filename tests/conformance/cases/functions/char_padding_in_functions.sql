-- The spaces that pad a CHAR are part of its value in every function.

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
  CAST(s AS CHAR(8)) || '|',
  CHAR_LENGTH(CAST(s AS CHAR(8))),
  TRIM(CAST(s AS CHAR(8))),
  CAST(s AS CHAR(8)) LIKE '%c',
  RIGHT(CAST(s AS CHAR(8)), 3),
  REVERSE(CAST(s AS CHAR(4))),
  MD5(CAST(s AS CHAR(4)))
FROM positions;
