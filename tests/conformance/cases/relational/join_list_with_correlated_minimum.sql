-- A list of tables, filtered by a subquery with its own list, and then limited.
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
SELECT d.name, e.name AS who, o.name AS office
FROM employees e, offices o, departments d
WHERE d.id = e.dept_id AND o.city = d.city AND e.salary = (SELECT MIN(x.salary) FROM employees
  x, offices p, departments y WHERE x.dept_id = y.id AND p.city = y.city AND y.id = d.id)
ORDER BY o.desks DESC, e.name LIMIT 5;
