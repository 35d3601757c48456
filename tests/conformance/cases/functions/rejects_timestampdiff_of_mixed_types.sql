-- TIMESTAMPDIFF does not count from a timestamp to an instant.
CREATE VIEW samples AS
SELECT CAST(ts AS TIMESTAMP(3)) AS ts
FROM (VALUES
  ('2024-01-01 00:00:00')
) AS written (ts);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  TIMESTAMPDIFF(HOUR, ts, CURRENT_TIMESTAMP)
FROM samples;
