//! MySQL's binary JSON, as the text that the server gives for it.

use std::fmt::Write;

use mysql_common::binlog::jsonb::{JsonContainer, JsonDom, JsonNumber, JsonScalar, Value};
use mysql_common::io::ParseBuf;

pub fn write(bytes: &[u8], out: &mut String) -> Option<()> {
    if bytes.is_empty() {
        return out.write_str("null").ok();
    }
    let value: Value<'_> = ParseBuf(bytes).parse(()).ok()?;
    write_value(&value.parse().ok()?, out)
}

fn write_value(value: &JsonDom, out: &mut String) -> Option<()> {
    match value {
        JsonDom::Container(JsonContainer::Array(elements)) => {
            out.push('[');
            for (at, element) in elements.iter().enumerate() {
                out.push_str(if at > 0 { ", " } else { "" });
                write_value(element, out)?;
            }
            out.write_char(']')
        }
        JsonDom::Container(JsonContainer::Object(members)) => {
            let mut members = Vec::from_iter(members);
            members.sort_by_key(|(key, _)| key.len());
            out.push('{');
            for (at, (key, member)) in members.into_iter().enumerate() {
                write!(
                    out,
                    "{}{}: ",
                    if at > 0 { ", " } else { "" },
                    serde_json::to_string(key).ok()?
                )
                .ok()?;
                write_value(member, out)?;
            }
            out.write_char('}')
        }
        JsonDom::Scalar(JsonScalar::Null) => out.write_str("null"),
        JsonDom::Scalar(JsonScalar::Boolean(flag)) => write!(out, "{flag}"),
        JsonDom::Scalar(JsonScalar::String(text)) => {
            out.write_str(&serde_json::to_string(text).ok()?)
        }
        JsonDom::Scalar(JsonScalar::DateTime(time)) => write!(out, "\"{time:.6}\""),
        JsonDom::Scalar(JsonScalar::Opaque(bytes)) => write!(out, "\"{bytes}\""),
        JsonDom::Scalar(JsonScalar::Number(number)) => match number {
            JsonNumber::Int(number) => write!(out, "{number}"),
            JsonNumber::Uint(number) => write!(out, "{number}"),
            JsonNumber::Double(number) => out.write_str(&double(*number)?),
            JsonNumber::Decimal(number) => write!(out, "{number}"),
        },
    }
    .ok()
}

/// The server writes an exponent only for a number below 1e-15, or for a whole one from 1e15 on.
fn double(number: f64) -> Option<String> {
    let (plain, scientific) = (number.to_string(), format!("{number:e}"));
    let exponent: i32 = scientific.split_once('e')?.1.parse().ok()?;
    Some(match (exponent, plain.contains('.')) {
        (..-15, _) | (15.., false) => scientific,
        (_, true) => plain,
        (_, false) => plain + ".0",
    })
}
