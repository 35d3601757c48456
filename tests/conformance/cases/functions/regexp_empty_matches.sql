-- An empty match counts, even right after another match, but REGEXP finds no empty pattern.

CREATE TABLE oddities (
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_oddities.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  REGEXP_REPLACE(s, 'a*', '-'),
  REGEXP_REPLACE(s, '', '\'),
  REGEXP_COUNT(s, '1?'),
  REGEXP_EXTRACT_ALL(s, '\d*', 0),
  REGEXP(s, ''),
  REGEXP(s, 'x*')
FROM oddities;
