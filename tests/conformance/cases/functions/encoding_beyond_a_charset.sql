-- A character that a set lacks is one question mark, and UTF-16 starts with a byte order mark.

CREATE TABLE phrases (
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_phrases.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  ENCODE(RIGHT(s, 5), 'US-ASCII'),
  ENCODE(RIGHT(s, 5), 'latin1'),
  ENCODE(RIGHT(s, 2), 'UTF-16'),
  ENCODE(RIGHT(s, 2), 'utf-16le'),
  CHAR_LENGTH(UUID())
FROM phrases;
