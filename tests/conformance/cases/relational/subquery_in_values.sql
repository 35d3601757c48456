-- VALUES can hold a subquery.
-- compare: final

CREATE TABLE departments (
  id INT, name STRING, city STRING, budget INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_departments.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT * FROM (VALUES (1, (SELECT MAX(id) FROM departments)), (2, 3));
