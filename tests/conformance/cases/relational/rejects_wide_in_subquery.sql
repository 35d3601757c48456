-- IN compares as many columns as it is given values.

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
SELECT name FROM departments WHERE id IN (SELECT dept_id, id FROM employees);
