//! The `postgres-cdc` connector: a table of PostgreSQL, and then its changes.

pub mod builder;
pub mod descriptor;

use descriptor as postgres;
use table_core::connector::Options;
use table_runtime::Result;
use table_runtime::io::source::Scan;

use crate::capture_options::DATABASE;
use crate::codec::FromRecord;
use crate::database::Dialect;
use crate::database::capture::{self, Capture, CaptureSource};

pub struct Postgres;

pub type PostgresCdcSource<R> = CaptureSource<R, Postgres>;

impl<R: FromRecord> super::FromOptions for PostgresCdcSource<R> {
    fn new(options: Options, scan: Scan) -> Result<Self> {
        options.check(postgres::KEYS)?;
        let slot = options.text(postgres::SLOT).unwrap_or_default();
        postgres::check_slot(slot)?;
        let tls =
            [postgres::DEBEZIUM_SSL_MODE, postgres::DEBEZIUM_SSL_ROOT].map(|key| options.text(key));
        let mut own =
            Capture::new(Dialect::Postgres, &options, scan, (options.number(postgres::PORT), tls))?;
        own.server.database = options.text(DATABASE).unwrap_or_default().to_owned();
        own.name.schema = options.text(postgres::SCHEMA).map(str::to_owned);
        own.settings.slots = vec![slot.to_owned()];
        own.settings.publication = options.text(postgres::PUBLICATION).map(str::to_owned);
        Ok(capture::source(own))
    }
}
