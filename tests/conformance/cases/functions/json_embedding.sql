-- Only JSON, JSON_OBJECT and JSON_ARRAY give nested JSON, and other text is a string.
CREATE TABLE documents (
  doc STRING
) WITH (
  'connector' = 'filesystem',
  'path' = 'data/f_documents.jsonl',
  'format' = 'json'
);

CREATE TABLE result_sink WITH ('connector' = 'print') AS
SELECT
  JSON_ARRAY(JSON(doc), JSON(' '), JSON('null')),
  JSON_OBJECT('a' VALUE JSON_QUERY(doc, '$.tags'), 'b' VALUE JSON(JSON_QUERY(doc, '$.tags'))),
  JSON_ARRAY(JSON_STRING(JSON_ARRAY(doc IS JSON))),
  JSON_OBJECT('a' VALUE 1, 'a' VALUE JSON_VALUE(doc, '$.name') ABSENT ON NULL),
  JSON_OBJECT(),
  JSON_ARRAY()
FROM documents
WHERE doc IS NULL OR doc <> '{broken';
