//! The derives of descriptors, and a query that uses them.

use ::renamed::connector::{
    BoxError, ConnectorDescriptor, Encoder, FormatDescriptor, SinkRecord, SinkWriter, TableContext,
};
use ::renamed::{ChangeKind, Datum, Program, sql};
use ::std::{option, primitive, result, string, vec};

#[allow(unused_imports, clippy::wildcard_imports)]
use crate::decoys::*;

/// A sink.
#[derive(ConnectorDescriptor, Debug)]
#[connector(crate = "::renamed", name = "drain", format, writer = Nothing)]
pub struct Drain {
    /// A choice.
    #[option(one_of("fast", "slow"), default = "fast")]
    pub speed: string::String,
    /// A size.
    #[option(size)]
    pub options: option::Option<primitive::u64>,
}

/// A format.
#[derive(FormatDescriptor, Debug)]
#[format(name = "blank", encoder = Nothing, crate = "::renamed")]
pub struct Blank;

struct Nothing;

type Outcome<T> = result::Result<T, BoxError>;

impl SinkWriter for Nothing {
    type Connector = Drain;

    fn open(_: &Drain, _: &TableContext) -> Outcome<Self> {
        Outcome::Ok(Self)
    }

    fn write(&mut self, _: SinkRecord) -> Outcome<()> {
        Outcome::Ok(())
    }

    fn flush(&mut self) -> Outcome<()> {
        Outcome::Ok(())
    }
}

impl Encoder for Nothing {
    type Format = Blank;

    fn new(_: &Blank, _: &TableContext) -> Outcome<Self> {
        Outcome::Ok(Self)
    }

    fn encode(
        &mut self,
        _: ChangeKind,
        _: &[&Datum],
        _: &mut vec::Vec<primitive::u8>,
    ) -> Outcome<()> {
        Outcome::Ok(())
    }
}

/// Writes one row to nowhere.
pub fn drained() -> Program {
    sql!(
        "CREATE TABLE t (n INT) WITH ('connector' = 'drain', 'format' = 'blank'); INSERT INTO t VALUES (1)",
        use Drain,
        use Blank,
    )
}
