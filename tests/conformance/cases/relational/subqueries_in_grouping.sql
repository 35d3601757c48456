-- Subqueries can stand in an aggregate and in HAVING.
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
SELECT title, SUM(salary - (SELECT MIN(budget) FROM departments)) AS above
FROM employees
GROUP BY title
HAVING MAX(salary) > (SELECT AVG(budget) FROM departments);
