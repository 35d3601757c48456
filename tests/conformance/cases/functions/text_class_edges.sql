-- The class tests follow Java: any letter or digit of Unicode, and any spelling of a double.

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
  IS_ALPHA(s),
  IS_DIGIT(s),
  IS_DECIMAL(s),
  IS_DIGIT(CHAR_LENGTH(s)),
  IS_ALPHA(CHAR_LENGTH(s)),
  IS_DECIMAL(CHAR_LENGTH(s) * 1.5),
  ASCII(s),
  UNHEX(s),
  HASH_CODE(REPEAT(s, 4))
FROM oddities;
