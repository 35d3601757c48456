-- A group that the pattern lacks gives NULL, and so does one without a part in the match.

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
  REGEXP_EXTRACT(s, '(b)(x)?', n),
  REGEXP_EXTRACT_ALL(s, '(b)(x)?', n),
  REGEXP_EXTRACT_ALL(s, 'b'),
  REGEXP_SUBSTR(s, '')
FROM positions;
