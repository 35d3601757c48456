//! The quotations and phrases that SQL and the Table API spell differently.

use super::Term;

const fn term(sql: &'static str, chain: &'static str) -> Term {
    Term { sql, chain }
}

// Keywords.
pub const GROUP_BY: Term = term("`GROUP BY`", "`group_by`");
pub const WHERE: Term = term("`WHERE`", "`filter`");
pub const HAVING: Term = term("`HAVING`", "`filter`");
pub const QUALIFY: Term = term("`QUALIFY`", "`filter`");
pub const SELECT: Term = term("`SELECT`", "`select`");
pub const INSERT: Term = term("`INSERT`", "`insert_into`");
pub const ORDER_BY: Term = term("`ORDER BY`", "`order_by`");
pub const PARTITION_BY: Term = term("`PARTITION BY`", "`partition_by`");
pub const LIMIT: Term = term("`LIMIT`", "`limit`");
pub const OFFSET: Term = term("`OFFSET`", "`offset`");
pub const OVER: Term = term("`OVER`", "`.over(…)`");
pub const AS: Term = term("`AS`", "`alias`");
pub const AS_OF: Term = term("`FOR SYSTEM_TIME AS OF`", "`as_of`");
pub const AND: Term = term("`AND`", "`&&`");
pub const OR: Term = term("`OR`", "`||`");
pub const NOT: Term = term("`NOT`", "`!`");
pub const WHEN: Term = term("`WHEN`", "`if`");
pub const CASE: Term = term("`CASE`", "`if`");
pub const CAST: Term = term("`CAST`", "`.cast(…)`");
pub const IS_NULL: Term = term("`IS NULL`", "`.is_null()`");
pub const IS_NOT_NULL: Term = term("`IS NOT NULL`", "`.is_not_null()`");
pub const PARAMETER: Term = term("`:parameter`", "`parameter`");

// Examples.
pub const LIMIT_AND_OFFSET: Term = term("`LIMIT 10 OFFSET …`", "`.offset(…).fetch(10)`");
pub const OVER_A_WINDOW: Term = term(
    "`OVER (PARTITION BY … ORDER BY …)`",
    "`.over(w)` after `over_window(Over.order_by(…).alias(w))`",
);
pub const NOT_ZERO: Term = term("`… <> 0`", "`… != 0`");
pub const TEN_SECONDS: Term = term("`INTERVAL '10' SECOND`", "`10.seconds()`");
pub const ONE_DAY: Term = term("`INTERVAL '1' DAY`", "`1.day()`");
pub const SEVEN_DAYS: Term = term("`INTERVAL '7' DAY`", "`7.days()`");
pub const WITHIN_AN_HOUR: Term = term(
    "`b.at BETWEEN a.at - INTERVAL '1' HOUR AND a.at`",
    "`b.at.between(a.at - 1.hour(), a.at)`",
);
pub const EPOCH_OF_TIME: Term = term("`EXTRACT(EPOCH FROM time)`", "`time.extract(EPOCH)`");
pub const VALUE_OF_KEY: Term = term("`m['key']`", "`m[\"key\"]`");
pub const MAP_OF_TWO: Term = term("`MAP['a', 1, 'b', 2]`", "`map(\"a\", 1, \"b\", 2)`");
pub const IS_JSON: Term = term("`… IS JSON`", "`.is_json()`");
pub const FORMATTED_DATE: Term =
    term("`DATE_FORMAT(time, 'yyyy-MM-dd')`", "`time.date_format(\"yyyy-MM-dd\")`");
pub const VALUE_IN_JSON: Term =
    term("`JSON_VALUE(json, '$.name')`", "`json.json_value(\"$.name\")`");
pub const JSON_OBJECT: Term =
    term("`JSON_OBJECT('name' VALUE value)`", "`json_object(\"name\", value)`");
pub const UNNESTED: Term = term(
    "`FROM t, UNNEST(t.array) AS u (element)`",
    "`t.join_lateral(unnest(array).alias(element))`",
);
pub const COUNT_OF_PAIRS: Term =
    term("`COUNT(DISTINCT ROW(a, b))`", "`row(a, b).count().distinct()`");
pub const SUM_OF_SOME: Term =
    term("`SUM(CASE WHEN … THEN x END)`", "`sum(if … { x } else { None })`");
pub const ORDER_OF_ARRIVAL: Term = term("`ORDER BY PROCTIME()`", "`order_by(proctime())`");
pub const ANY_TRUE: Term = term("`MAX(condition)`", "`condition.max()`");
pub const GROUP_BY_WINDOW: Term = term(
    "`GROUP BY TUMBLE(time, size)`",
    "`.window(Tumble.over(size).on(time).alias(w)).group_by(w)`",
);
pub const FILTERED_COUNT: Term =
    term("`COUNT(*) FILTER (WHERE condition)`", "`count(*).filter(condition)`");
pub const TYPED_NULL: Term = term("`CAST(NULL AS INT)`", "`null_of(INT)`");
pub const EMPTY_IF_NULL: Term = term("`COALESCE(…, '')`", "`.if_null(\"\")`");
pub const COUNT_DISTINCT: Term = term("`COUNT(DISTINCT …)`", "`….count().distinct()`");
pub const SET_TIME_TO_LIVE: Term =
    term("`SET 'table.exec.state.ttl' = '1 h'`", "`SET \"table.exec.state.ttl\" = \"1 h\"`");

// Phrases.
pub const ON: Term = term("`ON`", "the join's condition");
pub const SELECT_LIST: Term = term("the select list", "`select`");
pub const END_OF_TEXT: Term = term("the end of the SQL", "the end of the query");
pub const SELECT_FIRST: Term = term("select it in a subquery", "select it first");
pub const CONCATENATION: Term = term("`||`", "`a.concat(b)`");
pub const RESULTS_OF_CASE: Term = term("the results of `CASE`", "the results of `if`");
pub const ORDER_OF_A_SET: Term =
    term("the `ORDER BY` of a set or of `VALUES`", "the `order_by` of a set or of `VALUES`");
pub const AGGREGATE_FIRST: Term = term("aggregate in a subquery", "select it first");
pub const FILTER_GROUPS: Term = term(
    "filter the groups with `HAVING`, after `GROUP BY`",
    "select it under a name, and then filter by that",
);
pub const MAKE_A_TOP_N: Term = term(
    "for a Top-N, filter on `ROW_NUMBER()`, as in `QUALIFY ROW_NUMBER() OVER (…) <= 10`",
    "for a Top-N, select `row_number().over(w).alias(n)`, and then `filter(n <= 10)`",
);
pub const RUN_IN_BATCH_MODE: Term = term(
    "if the input ends, run in batch mode: `batch` among the bindings, or `SET 'execution.runtime-mode' = 'batch'`",
    "if the input ends, run in batch mode: `batch` among the bindings",
);
