-- The name of a member must be NOT NULL.
CREATE TABLE stock (
  m MAP<STRING, INT>,
  k STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_stock.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  JSON_OBJECT(k VALUE 1)
FROM stock;
