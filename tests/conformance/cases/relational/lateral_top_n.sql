-- A lateral subquery can take the first rows for each outer row.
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
SELECT d.name, x.staff
FROM departments AS d, LATERAL (
  SELECT * FROM (
    SELECT name AS staff, ROW_NUMBER() OVER (PARTITION BY dept_id ORDER BY salary DESC) AS place
    FROM employees WHERE dept_id = d.id
  ) WHERE place <= 2
) AS x;
