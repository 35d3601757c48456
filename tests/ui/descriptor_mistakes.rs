use typed_table::connector::{BoxError, ConnectorDescriptor, Decoder, FormatDescriptor, TableContext};
use typed_table::prelude::*;

struct Code;

#[derive(ConnectorDescriptor)]
#[connector(name = "queue", reader = Code)]
struct Queue {
    hosts: Vec<String>,
    #[option(default = "soon")]
    timeout: std::time::Duration,
    format: String,
}

#[derive(ConnectorDescriptor)]
#[connector(name = "nothing")]
struct Nothing;

#[derive(FormatDescriptor)]
#[format(name = "keyed", decoder = Code, changelog = "upsert")]
struct Keyed;

#[derive(FormatDescriptor)]
#[format(name = "unwritten", decoder = Code)]
struct Unwritten;

impl Decoder for Code {
    type Format = Unwritten;

    fn new(_: &Unwritten, _: &TableContext) -> Result<Self, BoxError> {
        Ok(Self)
    }

    fn decode(&mut self, _: &[u8], _: &mut Vec<(ChangeKind, Vec<typed_table::Datum>)>) -> Result<(), BoxError> {
        Ok(())
    }
}

fn main() {
    sql!("CREATE TABLE t (n INT) WITH ('connector' = 'queue'); SELECT * FROM t", use Queue);
    sql!("CREATE TABLE t (n INT) WITH ('connector' = 'filesystem', 'path' = 'a', 'format' = 'unwritten'); INSERT INTO t VALUES (1)", use Unwritten);
}
