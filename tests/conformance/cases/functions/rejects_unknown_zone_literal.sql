-- A literal zone of TO_TIMESTAMP_LTZ must exist.
CREATE VIEW samples AS
SELECT s
FROM (VALUES
  ('2024-01-01')
) AS written (s);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  TO_TIMESTAMP_LTZ(s, 'yyyy-MM-dd', 'Europe/Pariss')
FROM samples;
