-- The best paid of each department, found by a subquery that joins.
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
SELECT d.name, e.name AS best_paid
FROM departments AS d, employees AS e
WHERE d.id = e.dept_id AND e.salary = (
  SELECT MAX(x.salary) FROM employees AS x, employees AS m
  WHERE x.manager_id = m.id AND x.dept_id = d.id
);
