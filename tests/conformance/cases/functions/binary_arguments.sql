-- Bytes that are no text decode to U+FFFD, and the digests take bytes as well as text.

CREATE TABLE blobs (
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_blobs.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  s,
  DECODE(UNHEX(s), 'UTF-8'),
  DECODE(UNHEX(s), 'us-ascii'),
  HEX(DECODE(UNHEX(s), 'UTF-16')),
  HEX(DECODE(UNHEX(s), 'UTF-16LE')),
  MD5(UNHEX(s)),
  TO_BASE64(UNHEX(s)),
  FROM_BASE64(RTRIM(TO_BASE64(UNHEX(s)), '=')),
  STARTSWITH(UNHEX(s), x'FF'),
  ENDSWITH(UNHEX(s), x'41'),
  URL_DECODE(REGEXP_REPLACE(s, '(?=(..)+$)', '%')) IS NULL
FROM blobs;
