//! The `mysql-cdc` connector: a table of MySQL or MariaDB, and then its changes.

pub mod builder;
pub mod descriptor;

use descriptor as mysql;
use table_core::connector::Options;
use table_runtime::io::source::Scan;
use table_runtime::{Error, ErrorKind, Result};

use crate::capture_options::DATABASE;
use crate::codec::FromRecord;
use crate::database::Dialect;
use crate::database::capture::{self, Capture, CaptureSource};

pub struct MySql;

pub type MySqlCdcSource<R> = CaptureSource<R, MySql>;

impl<R: FromRecord> super::FromOptions for MySqlCdcSource<R> {
    fn new(options: Options, scan: Scan) -> Result<Self> {
        options.check(mysql::KEYS)?;
        let mode = options
            .text(mysql::JDBC_SSL_MODE)
            .or(options.is(mysql::JDBC_USE_SSL, "false").then_some("disable"));
        // The connection has no database, so that tables of several share it.
        let mut own = Capture::new(
            Dialect::MySql,
            &options,
            scan,
            (options.number(mysql::PORT), [mode, None]),
        )?;
        own.name.schema = options.text(DATABASE).map(str::to_owned);
        own.settings.server_id = options.text(mysql::SERVER_ID).map(server_id).transpose()?;
        own.settings.ignores_cascades = options.flag(mysql::IGNORE_CASCADES);
        Ok(capture::source(own))
    }
}

fn server_id(text: &str) -> Result<u32> {
    let first =
        text.split('-').next().and_then(|first| first.trim().parse().ok()).filter(|id| *id > 0);
    first.ok_or_else(|| {
        Error::new(
            ErrorKind::InvalidOption,
            "'server-id' takes a number, or a range like '5400-5404'",
        )
    })
}
