-- NaN, the infinities and minus zero pass through the arithmetic functions as in Java.
-- compare: unordered
CREATE VIEW samples AS
SELECT CAST(x AS DOUBLE) AS x
FROM (VALUES
  ('NaN'),
  ('Infinity'),
  ('-Infinity'),
  ('-0.0'),
  ('-1')
) AS written (x);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  ABS(x),
  SIGN(x),
  FLOOR(x),
  CEIL(x),
  POWER(1, x),
  POWER(-1, x),
  POWER(x, 0),
  POWER(x, 0.5),
  SQRT(x),
  LOG(x),
  LOG(1, x),
  ATAN2(x, -1),
  TANH(x),
  DEGREES(x),
  RADIANS(x),
  COT(x * 0),
  x * PI
FROM samples;
