-- A time of day has no year.
CREATE VIEW samples AS
SELECT CAST(t AS TIME) AS t
FROM (VALUES
  ('10:00:00')
) AS written (t);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  EXTRACT(YEAR FROM t)
FROM samples;
