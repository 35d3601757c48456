-- The bound of RAND_INTEGER must be positive.
-- compare: unordered
CREATE VIEW samples AS
SELECT CAST(n AS INT) AS n
FROM (VALUES
  ('1'),
  ('0')
) AS written (n);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  RAND_INTEGER(n)
FROM samples;
