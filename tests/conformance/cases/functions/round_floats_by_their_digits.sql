-- ROUND and TRUNCATE work on the digits that a float prints with.
-- compare: unordered
CREATE VIEW samples AS
SELECT CAST(x AS DOUBLE) AS x, CAST(f AS FLOAT) AS f, CAST(places AS INT) AS places
FROM (VALUES
  ('1.005', '1.005', '2'),
  ('0.285', '0.7', '2'),
  ('-2.675', '-2.5', '2'),
  ('4.35', '16777216', '1'),
  ('123456789012.5', '0.1', '0'),
  ('1.23456789012345e-10', '1e-10', '22'),
  ('-0.0001', '-0.0001', '3'),
  ('95000', '950', '-4'),
  ('0.49999999999999994', '0.5', '0'),
  ('1e15', '1e6', '-400')
) AS written (x, f, places);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  ROUND(x, places),
  TRUNCATE(x, places),
  ROUND(x),
  TRUNCATE(x, 2),
  ROUND(f, 2),
  TRUNCATE(f, 1),
  FLOOR(f),
  CEIL(f),
  SIGN(f),
  ABS(f)
FROM samples;
