-- Each kind of step of a path, in lax and in strict mode.
CREATE TABLE paths (
  path STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_json_paths.jsonl',
  'format' = 'json'
);

CREATE VIEW lookups AS
SELECT
  path,
  '{"z":{"x":1,"y":{"x":2}},"a":[10,20,30],"n":null,"o":[{"p":1,"q":"u"},{"p":2.5},5,{"p":"2"},[{"p":7}]],"k k":3,"s":"str"}' AS doc
FROM paths;

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  path,
  JSON_VALUE(doc, 'lax ' || path DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR),
  JSON_VALUE(doc, path DEFAULT 'empty' ON EMPTY DEFAULT 'error' ON ERROR),
  JSON_QUERY(doc, 'lax ' || path EMPTY OBJECT ON EMPTY),
  JSON_QUERY(doc, path WITH CONDITIONAL ARRAY WRAPPER EMPTY OBJECT ON ERROR)
FROM lookups;
