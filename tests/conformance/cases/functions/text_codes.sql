-- ASCII gives a signed byte, and UNHEX takes the first of an odd number of digits for zero.

CREATE TABLE oddities (
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_oddities.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  s,
  ASCII(s),
  UNHEX(s),
  HASH_CODE(REPEAT(s, 4))
FROM oddities;
