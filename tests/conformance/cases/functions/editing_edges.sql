-- Empty and NULL arguments of the functions that change a text, and letters with special cases.

CREATE TABLE oddities (
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_oddities.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  UPPER(s),
  LOWER(s),
  INITCAP(s),
  TRIM(s),
  TRIM('' FROM s),
  RTRIM(s, '.1'),
  TRANSLATE(s, 'aab', 'xyz'),
  TRANSLATE(s, 'a', CAST(NULL AS STRING)),
  TRANSLATE(s, CAST(NULL AS STRING), 'a'),
  CONCAT_WS(s),
  CONCAT_WS('', s, '', s)
FROM oddities;
