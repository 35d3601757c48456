-- A column of USING has the type that its two sides share.
-- compare: final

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
SELECT id, e.name, d.budget
FROM (SELECT dept_id AS id, name FROM employees) AS e
LEFT JOIN (SELECT CAST(id AS DECIMAL(5, 2)) AS id, budget FROM departments) AS d USING (id);
