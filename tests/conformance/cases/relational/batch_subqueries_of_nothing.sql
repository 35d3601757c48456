-- In batch mode, subqueries without rows give 0, false and true.
-- compare: unordered

SET 'execution.runtime-mode' = 'batch';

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
SELECT
  name,
  (SELECT COUNT(*) FROM employees WHERE id > 100) AS n,
  id IN (SELECT dept_id FROM employees WHERE id > 100) AS is_in,
  EXISTS (SELECT 1 FROM employees WHERE id > 100) AS has_any,
  budget > ALL (SELECT salary FROM employees WHERE id > 100) AS is_above
FROM departments;
