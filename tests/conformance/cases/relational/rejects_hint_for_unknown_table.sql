-- A table with an alias has no other name in a hint.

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

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT /*+ STATE_TTL('employees' = '1 d') */ e.name
FROM employees AS e JOIN departments AS d ON e.dept_id = d.id;
