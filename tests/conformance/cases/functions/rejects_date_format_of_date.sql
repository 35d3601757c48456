-- DATE_FORMAT takes a timestamp or a string, but no DATE.
CREATE VIEW samples AS
SELECT CAST(d AS DATE) AS d
FROM (VALUES
  ('2024-01-01')
) AS written (d);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  DATE_FORMAT(d, 'yyyy')
FROM samples;
