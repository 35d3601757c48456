//! A table of MySQL that is followed.

use table_core::connector::Options;
use table_core::{AsChanges, InputType};
use table_runtime::Result;
use table_runtime::api::source::{IntoSource, Pick};
use table_runtime::io::source::Scan;

use super::{MySqlCdcSource, descriptor as mysql};
use crate::builder::{Unbounded, ViaConnector, setters};
use crate::capture_options::TABLE;
use crate::codec::FromRecord;
use crate::connectors::FromOptions;
use crate::database::Dialect;
use crate::database::capture::{common_setters, options_of_url};

/// The `mysql-cdc` connector: a snapshot of a table of MySQL or MariaDB, and then its changes. It needs the feature `mysql`.
///
/// It is read as `Change<…>`. Tables of one server that a query reads share a connection.
#[derive(Debug, Clone)]
#[must_use]
pub struct MySqlCdc {
    options: Options,
    url: crate::database::SecretUrl,
}

impl MySqlCdc {
    /// `url` is like `mysql://user:password@host:3306/database?sslmode=verify-full`.
    pub fn new(url: impl Into<String>, table: impl Into<String>) -> Self {
        Self { options: Options::default().with(TABLE, table.into()), url: url.into().into() }
    }

    common_setters!();

    setters! {
        /// The id by which the server knows the job as a replica, in place of a random one.
        server_id(id: u32) => with(mysql::SERVER_ID, id);
        /// Follows the table although its foreign keys cascade, which the log does not show.
        ignore_cascades() => with(mysql::IGNORE_CASCADES, true);
    }
}

#[diagnostic::do_not_recommend]
impl<T: InputType<Form = AsChanges>, C: Pick<T::Table, Row: FromRecord>>
    IntoSource<T, C, ViaConnector<Unbounded>> for MySqlCdc
{
    type Source = Result<MySqlCdcSource<C::Row>>;

    fn into_source(self, scan: Scan) -> Self::Source {
        MySqlCdcSource::new(
            options_of_url(&self.url, Dialect::MySql)?.0.with_all("", &self.options),
            scan,
        )
    }
}
