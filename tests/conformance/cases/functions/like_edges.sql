-- LIKE has no escape character of its own, and its underscore matches no line end.

CREATE TABLE wildcards (
  s STRING,
  p STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_wildcards.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  s LIKE p,
  s LIKE 'a\_',
  s LIKE 'a_b',
  s LIKE 'a%',
  s LIKE '%a%b%',
  s LIKE '%',
  s LIKE '',
  s LIKE 'a\\b' ESCAPE '\',
  s LIKE 'a!_' ESCAPE '!',
  s NOT LIKE p ESCAPE '!',
  s LIKE p ESCAPE CAST(NULL AS STRING)
FROM wildcards;
