-- IN within IN, beside a correlated sum, over a list of tables.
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

CREATE TABLE offices (
  city STRING, name STRING, desks INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_offices.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT d.name
FROM departments d, offices o
WHERE d.id IN (SELECT dept_id FROM employees e WHERE e.manager_id IN (SELECT id FROM employees
  WHERE title LIKE 'le%') AND e.salary > (SELECT 0.5 * SUM(salary) FROM employees x WHERE
  x.dept_id = e.dept_id AND x.title = e.title)) AND d.city = o.city;
