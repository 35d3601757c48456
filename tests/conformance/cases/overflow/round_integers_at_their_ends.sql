-- ROUND and ABS wrap at the ends of an integer type.
-- compare: unordered
CREATE VIEW samples AS
SELECT CAST(y AS TINYINT) AS y, CAST(i AS INT) AS i, CAST(b AS BIGINT) AS b
FROM (VALUES
  ('127', '2147483647', '9223372036854775807'),
  ('-128', '-2147483648', '-9223372036854775808'),
  ('-45', '-1550', '5000000000000000000')
) AS written (y, i, b);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  ROUND(y, -1),
  ROUND(i, -1),
  ROUND(i, -2),
  ROUND(i, 3),
  ROUND(b, -19),
  ROUND(b, -100),
  TRUNCATE(i, -3),
  TRUNCATE(b, -18),
  ABS(i),
  ABS(b),
  SIGN(b),
  MOD(b, 7),
  MOD(i, -1)
FROM samples;
