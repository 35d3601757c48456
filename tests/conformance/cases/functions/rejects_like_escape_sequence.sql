-- In a literal pattern, an escape character before a plain one is rejected.

CREATE TABLE phrases (
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_phrases.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  s LIKE 'a!b' ESCAPE '!'
FROM phrases;
