-- JSON is rewritten without spaces and with sorted names, and what follows its first value is ignored.
CREATE TABLE texts (
  doc STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_json_texts.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  doc IS JSON,
  doc IS NOT JSON SCALAR,
  JSON_EXISTS(doc, 'lax $' UNKNOWN ON ERROR),
  JSON_QUERY(doc, '$'),
  JSON_QUERY(doc, '$' RETURNING ARRAY<STRING>),
  JSON_VALUE(doc, '$[0]')
FROM texts;
