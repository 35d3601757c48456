//! The functions of other databases that Flink lacks, with what to write for each.

use crate::text::{Term, Text, term};

const FOREIGN: &[(&[&str], &str)] = &[
    (&["LENGTH", "LEN"], "CHAR_LENGTH(text)"),
    (&["STRPOS", "CHARINDEX"], "LOCATE(part, text)"),
    (&["CONTAINS"], "LOCATE(part, text) > 0"),
    (&["SPLIT_PART"], "SPLIT_INDEX(text, separator, index)`, whose index counts from `0"),
    (&["STRING_TO_ARRAY"], "SPLIT(text, separator)"),
    (&["REGEXP_LIKE", "REGEXP_MATCH", "REGEXP_MATCHES"], "REGEXP(text, regex)"),
    (&["STRING_AGG", "GROUP_CONCAT"], "LISTAGG(text, separator)"),
    (&["BOOL_AND", "EVERY"], "MIN(condition)"),
    (&["MEDIAN", "PERCENTILE_CONT"], "PERCENTILE(number, 0.5)"),
    (&["ANY_VALUE", "FIRST"], "FIRST_VALUE(value)"),
    (&["NVL", "ISNULL"], "COALESCE(value, fallback)"),
    (&["POW"], "POWER(x, y)"),
    (&["TRUNC"], "TRUNCATE(x)"),
    (&["RANDOM"], "RAND()"),
    (&["GEN_RANDOM_UUID"], "UUID()"),
    (&["DAY"], "DAYOFMONTH(date)"),
    (&["TO_CHAR", "STRFTIME"], "DATE_FORMAT(time, 'yyyy-MM-dd')"),
    (&["AGE", "DATEDIFF", "DATE_DIFF"], "TIMESTAMPDIFF(DAY, start, end)"),
    (&["DATEADD", "DATE_ADD"], "TIMESTAMPADD(DAY, count, time)"),
    (&["GETDATE", "SYSDATE"], "NOW()"),
    (&["ARRAY_LENGTH", "SIZE"], "CARDINALITY(array)"),
    (&["ARRAY_TO_STRING"], "ARRAY_JOIN(array, separator)"),
    (&["UNNEST", "EXPLODE"], "FROM t, UNNEST(t.array) AS u (element)"),
    (&["JSON_EXTRACT", "JSON_EXTRACT_PATH_TEXT"], "JSON_VALUE(json, '$.name')"),
    (&["JSON_BUILD_OBJECT"], "JSON_OBJECT('name' VALUE value)"),
];

/// Those for which the Table API has another spelling than SQL.
const FOREIGN_WITH_TERMS: &[(&[&str], Term)] = &[
    (&["BOOL_OR"], term::ANY_TRUE),
    (&["COUNT_IF", "COUNTIF"], term::FILTERED_COUNT),
    (&["DATE_TRUNC"], term::FLOOR_TO_DAY),
    (&["DATE_PART", "DATEPART"], term::EXTRACT_DAY),
    (&["TIME_BUCKET", "DATE_BIN"], term::GROUP_BY_WINDOW),
];

/// A quotation of what to write.
pub fn instead_of(name: &str) -> Option<Text> {
    let has_it = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    let plain = FOREIGN.iter().find(|(names, _)| has_it(names));
    let with_term = FOREIGN_WITH_TERMS.iter().find(|(names, _)| has_it(names));
    plain.map(|(_, ours)| format!("`{ours}`").into()).or(with_term.map(|(_, ours)| (*ours).into()))
}
