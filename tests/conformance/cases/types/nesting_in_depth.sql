-- Arrays, maps and rows nest in each other, and NULL passes through each access.
CREATE TABLE nested (
  xs ARRAY<INT>,
  m MAP<STRING, INT>,
  r ROW<name STRING, born DATE, tags ARRAY<STRING>>
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/t_nested.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  MAP['k', ARRAY[ROW(m, xs)]],
  ARRAY[ARRAY[xs, xs]][1][2],
  ARRAY[r][1].tags[1],
  MAP['k', r]['k'].born,
  r['name'],
  r[2],
  CAST(MAP['k', ARRAY[r]] AS STRING),
  TRY_CAST(r.tags AS ARRAY<INT>)
FROM nested;
