-- FROM_BASE64 fails the job for a text that is no Base64.

CREATE TABLE phrases (
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_phrases.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  FROM_BASE64(s)
FROM phrases;
