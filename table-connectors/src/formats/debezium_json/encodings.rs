//! Debezium's own encodings of decimals and times. Their scales and units are not in the values, so
//! they are refused, as in Flink, with advice.

use base64::prelude::{BASE64_STANDARD, Engine};
use table_core::TypeKind;

/// `json` is a value that could not be read as `kind`.
#[cold]
pub fn advice(json: &str, kind: &TypeKind) -> Option<&'static str> {
    let text = json.strip_prefix('"').and_then(|json| json.strip_suffix('"'));
    let is_count = json.parse::<i64>().is_ok();
    let is_in_utc = text.is_some_and(|text| text.ends_with('Z'));
    // A decimal with no fixed scale is an object of its scale and its bytes.
    let is_bytes = text
        .is_some_and(|text| !text.is_empty() && BASE64_STANDARD.decode(text).is_ok())
        || (json.starts_with('{') && json.contains("\"scale\""));
    Some(match kind {
        TypeKind::Decimal { .. } | TypeKind::Double | TypeKind::Float if is_bytes => {
            "by default, Debezium writes a decimal as bytes in Base64; \
             set `decimal.handling.mode=string` on its connector"
        }
        TypeKind::Date if is_count => {
            "by default, Debezium writes a date as the days since 1970; declare the column as INT, \
             and convert it with `TIMESTAMPADD(DAY, days, DATE '1970-01-01')`"
        }
        TypeKind::Time { .. } if is_count => {
            "by default, Debezium writes a time as the milli-, micro- or nanoseconds since midnight; \
             declare the column as BIGINT"
        }
        _ if kind.is_timestamp() && is_count => {
            "by default, Debezium writes a timestamp as the milli-, micro- or nanoseconds since 1970; \
             declare the column as BIGINT, and convert it with `TO_TIMESTAMP_LTZ(count, 3)`, \
             or with 6 or 9 for the finer units"
        }
        TypeKind::Timestamp { .. } if is_in_utc => {
            "Debezium has written it with a time zone; declare the column as TIMESTAMP_LTZ"
        }
        TypeKind::Date | TypeKind::Time { .. } if is_in_utc => {
            "Debezium has written it with a time zone; declare the column as STRING"
        }
        _ => return None,
    })
}
