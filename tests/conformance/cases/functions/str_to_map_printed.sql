-- A map from STR_TO_MAP prints its missing values as null.

CREATE TABLE oddities (
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_oddities.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  STR_TO_MAP(s),
  STR_TO_MAP(s, '[ ,]', '[._]')
FROM oddities;
