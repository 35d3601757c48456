-- UNNEST needs no table before it, and a single column has the name of its alias.


CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT n * 2 AS twice FROM UNNEST(ARRAY[3, 1, 2]) AS n;
