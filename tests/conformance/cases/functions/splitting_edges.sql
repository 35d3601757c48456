-- An empty separator is white space to SPLIT_INDEX, and a number is the code of one.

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
  SPLIT_INDEX(' a b  c ', '', n),
  SPLIT_INDEX('a--b---c', '--', n),
  SPLIT_INDEX('a,b,,c', 44, n),
  SPLIT_INDEX('a@b', n * 64, 0),
  SPLIT(s, 'bc'),
  SPLIT(RIGHT(s, 2), ''),
  ELT(n, x'01', x'0203'),
  ELT(n, s, 'two')
FROM positions;
