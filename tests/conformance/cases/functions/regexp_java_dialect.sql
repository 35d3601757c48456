-- Regular expressions are Java's, and a computed one that is invalid gives NULL or FALSE.

CREATE TABLE regexes (
  p STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_regexes.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  p,
  REGEXP_REPLACE('abbC Ab é É 1２ -.*<~&]_:', p, '#'),
  URL_ENCODE(REGEXP_REPLACE(URL_DECODE('a%0D%0Ab%E2%80%A8c%0A'), p, 'X')),
  REGEXP('abb🙂', p)
FROM regexes;
