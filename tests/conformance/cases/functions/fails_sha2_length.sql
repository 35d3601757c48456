-- SHA2 has four digest lengths.

CREATE TABLE phrases (
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_phrases.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  SHA2(s, 100)
FROM phrases;
