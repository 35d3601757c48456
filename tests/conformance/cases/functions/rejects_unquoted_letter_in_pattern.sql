-- A letter that stands for itself needs quotes.
CREATE VIEW samples AS
SELECT s
FROM (VALUES
  ('2024-01-01T10')
) AS written (s);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  TO_TIMESTAMP_LTZ(s, 'yyyy-MM-ddTHH')
FROM samples;
