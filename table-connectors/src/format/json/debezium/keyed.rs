//! The changes of a table with a primary key, for which `before` need have no more than that key.
//!
//! A `-U` announces the whole row that the next change of its key replaces or deletes, and is left out
//! if the record has no such row. An update that changes the key is a second `-U`, and an insertion.

use table_core::{ChangeKind, DataType, TypeKind};
use table_runtime::Result;
use table_runtime::source::Scan;

use super::{DebeziumDecoder, Operation};
use crate::format::json::split;
use crate::format::names::are_alike;
use crate::format::{Damage, Rows};

impl DebeziumDecoder {
    pub(super) fn give_keyed(&mut self, change: Operation<'_>, rows: &mut impl Rows) -> Result<()> {
        let (before, after) = match change {
            Operation::Create(after) => return self.give(after, ChangeKind::Insert, rows),
            Operation::Read(after) if self.may_repeat_rows => (None, Some(after)),
            Operation::Read(after) => return self.give(after, ChangeKind::Insert, rows),
            Operation::Update(before, after) => (before, Some(after)),
            Operation::Delete(before) => (Some(before), None),
        };
        let whole = before.filter(|before| self.is_whole(before, rows));
        if let Some(whole) = whole {
            self.give(whole, ChangeKind::UpdateBefore, rows)?;
        }
        let scan = &self.objects.scan;
        let has_other_key =
            |before: &&str| after.is_none_or(|after| !key(before, scan).eq(key(after, scan)));
        let Some(gone) = before
            .filter(has_other_key)
            .filter(|before| after.is_none() || key(before, scan).all(|value| value.is_some()))
        else {
            return after.map_or(Ok(()), |after| self.give(after, ChangeKind::UpdateAfter, rows));
        };
        match (whole, after) {
            (Some(whole), Some(_)) => self.give(whole, ChangeKind::UpdateBefore, rows)?,
            (Some(whole), None) => self.give(whole, ChangeKind::Delete, rows)?,
            (None, _) => self.give(&key_with_blanks(gone, scan), ChangeKind::Delete, rows)?,
        }
        after.map_or(Ok(()), |after| self.give(after, ChangeKind::Insert, rows))
    }

    fn give(&mut self, object: &str, kind: ChangeKind, rows: &mut impl Rows) -> Result<()> {
        self.objects.object(object, Some(kind), rows).map(drop)
    }

    /// With its default replica identity, PostgreSQL logs only the key. Debezium then leaves the other
    /// columns out, or writes NULL for them, or zero where they cannot be NULL.
    fn is_whole(&mut self, before: &str, rows: &mut impl Rows) -> bool {
        let Scan { names, primary_key, columns, .. } = &self.objects.scan;
        let is_other = |position: &usize| !primary_key.contains(position);
        let mut read = columns.iter().filter(|(position, _)| is_other(position)).peekable();
        let has_a_value = || {
            let mut values =
                (0..names.len()).filter(is_other).filter_map(|at| member(before, names[at]));
            values.any(|value| !is_blank(value))
        };
        if read.peek().is_some()
            && !(read.all(|(_, own)| member(before, own.name()).is_some()) && has_a_value())
        {
            return false;
        }
        // What is wrong with it does no harm, since its key is enough.
        let damage = std::mem::replace(&mut self.objects.damage, Damage::new(false));
        let fits = matches!(self.objects.object(before, None, rows), Ok(true));
        self.objects.damage = damage;
        fits
    }
}

fn member<'a>(object: &'a str, name: &str) -> Option<&'a str> {
    let (mut exact, mut alike) = (None, None);
    let _ = split::members(object, |key, value| {
        if key == name {
            exact = Some(value);
        } else if exact.is_none() && are_alike(name, key) {
            alike = Some(value);
        }
    });
    exact.or(alike)
}

/// The JSON of each of the key's columns, unless that is missing or NULL.
fn key<'a>(object: &'a str, scan: &Scan) -> impl Iterator<Item = Option<&'a str>> {
    scan.primary_key
        .iter()
        .map(move |&at| member(object, scan.names[at]).filter(|json| *json != "null"))
}

fn is_blank(json: &str) -> bool {
    let text = json.trim_matches('"');
    matches!(text, "null" | "false" | "" | "[]" | "{}" | "AA==")
        || text
            .strip_prefix("1970-01-01")
            .unwrap_or(text)
            .bytes()
            .all(|byte| b"0.:TZ ".contains(&byte))
}

/// An object with the key of this one, and with a blank for each other column that is read.
fn key_with_blanks(object: &str, scan: &Scan) -> String {
    json_object(scan.columns.iter().map(|(position, column)| {
        let value = match scan.primary_key.contains(position) {
            true => member(object, column.name()).unwrap_or("null").to_owned(),
            false => blank(column.data_type()),
        };
        (column.name(), value)
    }))
}

fn json_object<'a>(members: impl Iterator<Item = (&'a str, String)>) -> String {
    let members = members.map(|(name, value)| format!("{}:{value}", serde_json::Value::from(name)));
    format!("{{{}}}", members.collect::<Vec<_>>().join(","))
}

/// The JSON of NULL, or else of the type's default value.
fn blank(DataType { kind, nullable }: &DataType) -> String {
    match kind {
        _ if *nullable => "null",
        _ if kind.is_text() || kind.is_binary() => r#""""#,
        TypeKind::Boolean => "false",
        TypeKind::Date => r#""1970-01-01""#,
        TypeKind::Time(_) => r#""00:00:00""#,
        TypeKind::Timestamp(_) => r#""1970-01-01 00:00:00""#,
        TypeKind::TimestampLtz(_) => r#""1970-01-01 00:00:00Z""#,
        TypeKind::Array(_) => "[]",
        TypeKind::Map(..) => "{}",
        TypeKind::Row(fields) => {
            return json_object(fields.iter().map(|field| (&*field.name, blank(&field.data_type))));
        }
        _ => "0",
    }
    .to_owned()
}
