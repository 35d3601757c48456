//! What Debezium says of a change, beside its rows.

use super::descriptor::Metadata;
use table_core::{Datum, TimestampLtz};

use crate::formats::json::cell::respell;
use crate::formats::json::split;

/// NULL if the message does not say it. Whether the message is malformed is for the decoder to find.
pub fn value(key: &str, message: Option<&[u8]>) -> Datum {
    let Some(metadata) = Metadata::named(key) else { return Datum::Null };
    let whole = message.and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default();
    let change = member(whole, "payload").unwrap_or(whole);
    let source = || member(change, "source");
    let of_source = |name| member(source()?, name).map(text);
    let instant = |object| {
        Some(Datum::TimestampLtz(TimestampLtz::from_epoch_millis(
            member(object, "ts_ms")?.parse().ok()?,
        )))
    };
    match metadata {
        Metadata::Schema => member(whole, "schema").map(text),
        Metadata::IngestionTimestamp => instant(change),
        Metadata::SourceTimestamp => source().and_then(instant),
        Metadata::SourceDatabase => of_source("db"),
        Metadata::SourceSchema => of_source("schema"),
        Metadata::SourceTable => of_source("table"),
        Metadata::SourceProperties => source().and_then(|source| {
            let mut entries = Vec::new();
            split::raw_members(source, |key, value| entries.push((text(key), text(value)))).ok()?;
            Some(Datum::Map(entries))
        }),
    }
    .unwrap_or(Datum::Null)
}

fn member<'a>(object: &'a str, name: &str) -> Option<&'a str> {
    let mut found = None;
    split::members(object, |key, value| found = Some(value).filter(|_| key == name).or(found))
        .ok()?;
    found
}

fn text(json: &str) -> Datum {
    let mut text = String::new();
    match json.as_bytes() {
        b"null" => Datum::Null,
        [b'"', ..] => {
            split::string(json, &mut text).map_or(Datum::Null, |text| Datum::Text(text.to_owned()))
        }
        _ => {
            respell(json, &mut text);
            Datum::Text(text)
        }
    }
}
