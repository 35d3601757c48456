-- SOME and ALL compare with each row of a subquery or a list.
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
SELECT
  name,
  budget > SOME (SELECT salary FROM employees WHERE dept_id = 20) AS above_some,
  budget >= ALL (SELECT salary FROM employees WHERE title = 'clerk') AS above_clerks,
  budget < ANY (150, 450) AS is_small
FROM departments;
