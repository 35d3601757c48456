-- Outer joins in batch mode pad only what is left over at the end.
-- compare: unordered

SET 'execution.runtime-mode' = 'batch';

CREATE TABLE employees (
  id INT,
  name STRING,
  dept_id INT,
  title STRING,
  salary INT,
  manager_id INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_employees.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE departments (
  id INT,
  name STRING,
  city STRING,
  budget INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_departments.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE offices (
  city STRING,
  building STRING,
  desks INT
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/r_offices.csv',
  'format' = 'csv',
  'csv.null-literal' = 'NULL'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT e.name, d.name AS department, o.building
FROM employees AS e
RIGHT JOIN departments AS d ON e.dept_id = d.id AND e.salary > 800
LEFT JOIN offices AS o ON d.city IS NOT DISTINCT FROM o.city;
