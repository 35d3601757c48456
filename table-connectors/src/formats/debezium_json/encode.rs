//! Writes changes as Debezium does.

use table_core::connector::Options;
use table_core::{ChangeKind, Datum, Field};
use table_runtime::Result;

use super::descriptor::of_rows;
use crate::codec::RecordEncoder;
use crate::formats::json::JsonEncoder;
use crate::formats::json::descriptor::OMIT_NULLS;

pub struct DebeziumEncoder {
    rows: JsonEncoder,
    omits_nulls: bool,
}

impl RecordEncoder for DebeziumEncoder {
    fn new(options: &Options, columns: Vec<Field>) -> Result<Self> {
        let options = of_rows(options);
        Ok(Self {
            rows: JsonEncoder::new(&options, columns)?,
            omits_nulls: options.flag(OMIT_NULLS),
        })
    }

    /// As in Flink, an update is a deletion and then a creation.
    fn encode(&mut self, kind: ChangeKind, row: &[&Datum], out: &mut Vec<u8>) -> Result<()> {
        let is_new = matches!(kind, ChangeKind::Insert | ChangeKind::UpdateAfter);
        let [start, end] = match (is_new, self.omits_nulls) {
            (true, false) => [r#"{"before":null,"after":"#, r#","op":"c"}"#],
            (true, true) => [r#"{"after":"#, r#","op":"c"}"#],
            (false, false) => [r#"{"before":"#, r#","after":null,"op":"d"}"#],
            (false, true) => [r#"{"before":"#, r#","op":"d"}"#],
        };
        out.extend(start.bytes());
        self.rows.encode(kind, row, out).map(|()| out.extend(end.bytes()))
    }
}
