//! The `debezium-json` format: on each line, a change with the row before it and after it.

use table_core::connector::{Options, debezium, json};
use table_core::{ChangeKind, Value, parse};
use table_runtime::source::{Feed, Scan};
use table_runtime::{Error, ErrorKind, LossKind, Result, excerpt};

use super::{Json, malformed, split};
use crate::format::{Decoded, Format, FromRecord, Lines};

pub struct Debezium {
    rows: Json,
    has_schema: bool,
}

/// The members of a change that matter, as JSON. One that is `null` is `None`.
#[derive(Default)]
struct Envelope<'a> {
    op: Option<&'a str>,
    before: Option<&'a str>,
    after: Option<&'a str>,
    payload: Option<&'a str>,
}

/// The one or two rows of a change.
type Rows<'a> = [Option<(ChangeKind, &'a str)>; 2];

impl Format for Debezium {
    fn new(options: &Options, scan: Scan) -> Self {
        let mut of_rows = Options::default();
        of_rows.set(json::IGNORE_ERRORS, options.flag(debezium::IGNORE_ERRORS).to_string());
        Self { rows: Json::new(&of_rows, scan), has_schema: options.flag(debezium::HAS_SCHEMA) }
    }

    fn decode<R: FromRecord>(
        &mut self,
        lines: &mut Lines,
        scratch: &mut R,
        feed: &mut impl Feed<R>,
    ) -> Result<Decoded> {
        let Some(line) = lines.take_line().map(parse::trim) else { return Ok(Decoded::NeedsMore) };
        let rows = match self.change(line) {
            Ok(rows) => rows,
            Err(error) => return self.rows.damage.skip(error).map(|()| Decoded::Record),
        };
        let damaged = self.rows.damage.records;
        if self.is_whole(&rows, scratch)? {
            rows.into_iter()
                .flatten()
                .try_for_each(|(kind, row)| self.rows.object(row, kind, scratch, feed))?;
        }
        self.rows.damage.records = self.rows.damage.records.min(damaged + 1);
        Ok(Decoded::Record)
    }

    fn losses(&self) -> Vec<(LossKind, u64)> {
        self.rows.losses()
    }
}

impl Debezium {
    fn change<'a>(&self, line: &'a str) -> Result<Rows<'a>> {
        // A tombstone follows each deletion, for the sake of Kafka's compaction.
        if line.is_empty() || line == "null" {
            return Ok([None, None]);
        }
        let refuse = |cause: &str| {
            Error::new(ErrorKind::Data, format!("{} {cause}", excerpt(line))).with_value(line)
        };
        let mut change = Envelope::read(line)?;
        match (self.has_schema, change.op, change.payload) {
            (true, None, Some(payload)) => change = Envelope::read(payload)?,
            (true, Some(_), None) => {
                return Err(refuse("has no `payload`; remove 'debezium-json.schema-include'"));
            }
            (false, None, Some(_)) => {
                return Err(refuse("has a `payload`; set 'debezium-json.schema-include' = 'true'"));
            }
            _ => {}
        }
        let before = |kind| {
            let cause = "has no row `before`; for PostgreSQL, give the table REPLICA IDENTITY FULL";
            change.before.map(|row| (kind, row)).ok_or_else(|| refuse(cause))
        };
        let after =
            |kind| change.after.map(|row| (kind, row)).ok_or_else(|| refuse("has no row `after`"));
        Ok(match change.op {
            Some(r#""c""# | r#""r""#) => [Some(after(ChangeKind::Insert)?), None],
            Some(r#""u""#) => {
                [Some(before(ChangeKind::UpdateBefore)?), Some(after(ChangeKind::UpdateAfter)?)]
            }
            Some(r#""d""#) => [Some(before(ChangeKind::Delete)?), None],
            _ => return Err(refuse("needs an `op` of \"c\", \"r\", \"u\" or \"d\"")),
        })
    }

    /// Where damaged records are skipped, an update is tried first, so that no half of it is.
    fn is_whole<R: FromRecord>(&mut self, rows: &Rows<'_>, scratch: &mut R) -> Result<bool> {
        let ([Some(before), Some(after)], true) = (*rows, self.rows.damage.is_ignored) else {
            return Ok(true);
        };
        let mut counter = Counter(0);
        [before, after]
            .into_iter()
            .try_for_each(|(kind, row)| self.rows.object(row, kind, scratch, &mut counter))?;
        Ok(counter.0 == 2)
    }
}

impl<'a> Envelope<'a> {
    fn read(object: &'a str) -> Result<Self> {
        let mut envelope = Self::default();
        split::members(object, |key, value| {
            let member = match key {
                "op" => &mut envelope.op,
                "before" => &mut envelope.before,
                "after" => &mut envelope.after,
                "payload" => &mut envelope.payload,
                _ => return,
            };
            *member = Some(value).filter(|value| *value != "null");
        })
        .map_err(|error| malformed(object, &error))?;
        Ok(envelope)
    }
}

struct Counter(usize);

impl<R: Value> Feed<R> for Counter {
    fn push(&mut self, _: ChangeKind, _: R::Ref<'_>) -> Result<()> {
        self.0 += 1;
        Ok(())
    }

    fn wants_more(&self) -> bool {
        true
    }
}
