-- TYPEOF names nested types, and spells out the short names when asked to.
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
  TYPEOF(r),
  TYPEOF(m, TRUE),
  TYPEOF(ARRAY['a', 'bc']),
  TYPEOF(MAP['a', 1, 'b', 2.5]),
  TYPEOF(ROW(1, xs)),
  TYPEOF(IF(xs[1] > 0, 1, 2)),
  TYPEOF(NULL),
  TYPEOF('', TRUE)
FROM nested
WHERE xs[1] = 1;
