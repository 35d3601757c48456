-- Subqueries nest, and can be one branch of an OR.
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

CREATE TABLE offices (
  city STRING, name STRING, desks INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_offices.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT name FROM employees AS e
WHERE title = 'clerk' OR dept_id IN (
  SELECT id FROM departments AS d WHERE EXISTS (SELECT 1 FROM offices AS o WHERE o.city = d.city)
);
