-- SIMILAR TO takes a dot for any character, and a backslash or a dollar for itself.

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
  s SIMILAR TO p,
  s SIMILAR TO 'a!_' ESCAPE '!',
  s SIMILAR TO 'a[!_!^$]' ESCAPE '!',
  s SIMILAR TO '(a|b)+',
  s SIMILAR TO '[[:ALNUM:][:WHITESPACE:]]*',
  s NOT SIMILAR TO '_?'
FROM wildcards;
