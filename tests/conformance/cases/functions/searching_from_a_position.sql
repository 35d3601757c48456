-- INSTR searches backwards from a negative start, while LOCATE takes it for one.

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
  LOCATE('b', s, n),
  LOCATE('', s, n),
  POSITION('c' IN s FROM n),
  INSTR(s, 'bc', n),
  INSTR(s, 'bc', n, 2),
  INSTR(s, '', n),
  INSTR('aaaa', 'aa', n, 2),
  REGEXP_INSTR(s, 'b')
FROM positions;
