-- A constant seed starts one sequence, and a seed from the row starts anew for each row.
-- compare: unordered
CREATE VIEW samples AS
SELECT CAST(seed AS INT) AS seed
FROM (VALUES
  ('7'),
  ('7'),
  ('7'),
  ('7')
) AS written (seed);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  RAND(1),
  RAND(-5),
  RAND(1 + 1),
  RAND(seed),
  RAND_INTEGER(1, 10),
  RAND_INTEGER(42, 16),
  RAND_INTEGER(3, 1500000000),
  RAND_INTEGER(seed, 100),
  RAND() < 1,
  RAND_INTEGER(1)
FROM samples;
