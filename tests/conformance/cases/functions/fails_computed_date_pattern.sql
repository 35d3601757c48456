-- A pattern from a column is checked when its row comes.
-- compare: unordered
CREATE VIEW samples AS
SELECT p
FROM (VALUES
  ('yyyy'),
  ('bb')
) AS written (p);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  DATE_FORMAT(TIMESTAMP '2024-01-01 00:00:00', p)
FROM samples;
