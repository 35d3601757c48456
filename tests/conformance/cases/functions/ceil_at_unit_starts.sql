-- CEIL of a value that already starts its unit stays or moves on, depending on the unit.
-- compare: unordered
CREATE VIEW samples AS
SELECT CAST(ts AS TIMESTAMP(9)) AS ts
FROM (VALUES
  ('2024-04-01 00:00:00'),
  ('2024-03-01 12:00:00'),
  ('2000-01-01 00:00:00'),
  ('2001-01-01 00:00:00.0000001'),
  ('2023-12-31 00:00:00')
) AS written (ts);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  CEIL(ts TO MILLISECOND),
  CEIL(ts TO SECOND),
  CEIL(ts TO DAY),
  CEIL(ts TO WEEK),
  CEIL(ts TO MONTH),
  CEIL(ts TO QUARTER),
  CEIL(ts TO YEAR),
  CEIL(ts TO DECADE),
  CEIL(ts TO CENTURY),
  FLOOR(ts TO MILLENNIUM),
  FLOOR(ts TO DECADE),
  CEIL(CAST(ts AS DATE) TO DAY),
  FLOOR(CAST(ts AS DATE) TO HOUR),
  FLOOR(CAST(ts AS TIME) TO HOUR)
FROM samples;
