-- NaN has no digits to round.
-- compare: unordered
CREATE VIEW samples AS
SELECT CAST(x AS DOUBLE) AS x
FROM (VALUES
  ('1.5'),
  ('NaN')
) AS written (x);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  ROUND(x, 1)
FROM samples;
