-- Decimals of 38 digits round to negative places, and carry into a new digit.
-- compare: unordered
CREATE VIEW samples AS
SELECT CAST(w AS DECIMAL(38, 0)) AS w, CAST(f AS DECIMAL(38, 37)) AS f, CAST(n AS DECIMAL(4, 2)) AS n
FROM (VALUES
  ('99999999999999999999999999999999999994', '9.9999999999999999999999999999999999999', '99.99'),
  ('-55555555555555555555555555555555555555', '-0.0000000000000000000000000000000000005', '-0.05'),
  ('0', '0.5', '50.00')
) AS written (w, f, n);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  ROUND(w, -1),
  TRUNCATE(w, -37),
  ROUND(w, -39),
  ROUND(f, 36),
  ROUND(f),
  FLOOR(f),
  CEIL(f),
  ABS(w),
  SIGN(w),
  ROUND(n, 1),
  ROUND(n, -2),
  ROUND(n, -3),
  TRUNCATE(n, -1),
  MOD(w, 9.7),
  MOD(n, 0.7)
FROM samples;
