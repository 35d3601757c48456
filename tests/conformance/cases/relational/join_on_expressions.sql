-- Keys are expressions of different types.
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

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT e.name, d.name AS department
FROM employees AS e
JOIN departments AS d
  ON CAST(e.manager_id AS BIGINT) * 10 = d.id + 0.0 AND CHAR_LENGTH(e.title) = CHAR_LENGTH(d.name);
