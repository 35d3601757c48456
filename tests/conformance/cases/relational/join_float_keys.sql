-- As a key, NaN matches NaN, and zero does not match minus zero.
-- compare: unordered

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT x, y
FROM (VALUES ('0'), ('-0.0'), ('NaN'), ('1.5')) AS p (x)
JOIN (VALUES ('0'), ('-0.0'), ('NaN'), ('1.50')) AS q (y) ON CAST(x AS DOUBLE) = CAST(y AS DOUBLE);
