-- The separators of STR_TO_MAP are regular expressions, and empty entries at the end are dropped.

CREATE TABLE oddities (
  s STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_oddities.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  CARDINALITY(STR_TO_MAP(s)),
  STR_TO_MAP(s)['a'],
  STR_TO_MAP(s)['d'],
  STR_TO_MAP(s)[''],
  CARDINALITY(STR_TO_MAP(s, '', '')),
  STR_TO_MAP(s, '\s+', '[_.]')['ab']
FROM oddities;
