//! Advice on a user's functions and descriptors.

use typed_table::Datum;
use typed_table::connector::{BoxError, Decoder, FormatDescriptor, TableContext};
use typed_table::prelude::*;

use crate::checkpoints::Scratch;
use crate::support::printed;

// "put `#[typed_table::function]` on it, or on a function of your own that calls it",
// "rename it, and bind it as `fn my_format as format`"
#[typed_table::function]
fn my_format(id: i64) -> String {
    format!("#{id}")
}

#[derive(Default, Clone)]
struct Total(i64);

// "put `#[typed_table::aggregate]` on its `impl Aggregate`", "add `fn retract` to its `impl Aggregate`"
#[typed_table::aggregate]
impl typed_table::Aggregate<i64> for Total {
    type Output = i64;

    fn add(&mut self, value: i64) {
        self.0 += value;
    }

    fn retract(&mut self, value: i64) {
        self.0 -= value;
    }

    fn result(&self) -> i64 {
        self.0
    }
}

#[test]
fn functions() {
    let query = sql!(
        "SELECT format(total(n)) FROM (SELECT COUNT(*) AS n FROM t GROUP BY f0)",
        t: (i32,) = [(1,), (1,)],
        fn my_format as format,
        fn Total,
    );
    assert_eq!(printed(query).last().unwrap(), "+I[#2]");
}

// "`use` takes a struct with … `#[derive(FormatDescriptor)]`", "add `#[format(name = \"…\")]`",
// "add `decoder = MyDecoder`"
#[derive(FormatDescriptor)]
#[format(name = "lengths", decoder = LengthDecoder)]
struct Lengths {
    // "give this one another name with `#[option(rename = \"…\")]`"
    #[option(rename = "plus")]
    extra: Option<i64>,
}

struct LengthDecoder(i64);

impl Decoder for LengthDecoder {
    type Format = Lengths;

    fn new(format: &Lengths, _: &TableContext) -> Result<Self, BoxError> {
        Ok(Self(format.extra.unwrap_or(0)))
    }

    fn decode(
        &mut self,
        record: &[u8],
        rows: &mut Vec<(ChangeKind, Vec<Datum>)>,
    ) -> Result<(), BoxError> {
        rows.push((ChangeKind::Insert, vec![Datum::Integer(record.len() as i64 + self.0)]));
        Ok(())
    }
}

#[test]
fn descriptors() {
    let scratch = Scratch::new();
    std::fs::write(scratch.path("t"), "abc").unwrap();
    // "for a format of another crate, add `use` and its descriptor after the query"
    let query = sql!(
        "CREATE TABLE t (n INT)
         WITH ('connector' = 'filesystem', 'path' = :path, 'format' = 'lengths', 'lengths.plus' = '1');
         SELECT * FROM t",
        path: std::path::PathBuf = scratch.path("t"),
        use Lengths,
    );
    assert_eq!(printed(query), ["+I[4]"]);
}
