-- An uncorrelated COUNT over no rows is NULL on a stream, which has no row for it.
-- compare: final

CREATE TABLE employees (
  id INT, name STRING, dept_id INT, title STRING, salary INT, manager_id INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_employees.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE departments (
  id INT, name STRING, city STRING, budget INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_departments.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT name, (SELECT COUNT(*) FROM employees WHERE id > 100) AS n FROM departments;
