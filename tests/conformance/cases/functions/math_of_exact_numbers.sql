-- The functions of doubles take integers and decimals.
-- compare: unordered
CREATE VIEW samples AS
SELECT CAST(i AS INT) AS i, CAST(n AS DECIMAL(6, 2)) AS n
FROM (VALUES
  ('2', '0.25'),
  ('1000', '1024.00'),
  ('-8', '3.00')
) AS written (i, n);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  POWER(i, 3),
  POWER(n, -1),
  SQRT(n),
  LOG10(i),
  LOG2(n),
  LOG(2, n),
  DEGREES(i),
  RADIANS(n),
  EXP(i - i)
FROM samples;
