-- MOD takes only exact numbers.
CREATE VIEW samples AS
SELECT CAST(x AS DOUBLE) AS x
FROM (VALUES
  ('1.5')
) AS written (x);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  MOD(x, 2)
FROM samples;
