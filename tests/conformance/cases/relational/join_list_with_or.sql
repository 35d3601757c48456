-- A list of tables whose first two are not connected, with an equality that both branches repeat.
-- compare: unordered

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
SELECT e.name, o.building
FROM employees AS e, offices AS o, departments AS d
WHERE d.city = o.city
  AND ((e.dept_id = d.id AND e.title = 'lead' AND o.desks > 10)
    OR (d.id = e.dept_id AND e.salary < 800 AND o.desks < 10));
