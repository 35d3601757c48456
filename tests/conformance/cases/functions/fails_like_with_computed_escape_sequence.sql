-- An escape character before a plain one fails the job.

CREATE TABLE phrases (
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_phrases.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  s LIKE s || '!x' ESCAPE '!'
FROM phrases;
