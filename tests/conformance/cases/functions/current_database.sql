-- The database is the default one.

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  CURRENT_DATABASE(),
  TYPEOF(CURRENT_DATABASE());
