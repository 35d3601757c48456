//! A table of PostgreSQL that is followed.

use table_core::connector::Options;
use table_core::{AsChanges, InputType};
use table_runtime::Result;
use table_runtime::api::source::{IntoSource, Pick};
use table_runtime::io::source::Scan;

use super::{PostgresCdcSource, descriptor as postgres};
use crate::builder::{Unbounded, ViaConnector, setters};
use crate::capture_options::TABLE;
use crate::codec::FromRecord;
use crate::connectors::FromOptions;
use crate::database::Dialect;
use crate::database::capture::{common_setters, options_of_url};

/// The `postgres-cdc` connector: a snapshot of a table, and then its changes. It needs the feature `postgres`.
///
/// It is read as `Change<…>`. Tables of one database that a query reads share a connection and a slot.
#[derive(Debug, Clone)]
#[must_use]
pub struct PostgresCdc {
    options: Options,
    url: crate::database::SecretUrl,
}

impl PostgresCdc {
    /// `url` is like `postgres://user:password@host:5432/database?sslmode=verify-full`, and `table` like `orders` or
    /// `shop.orders`. The server keeps its log for the job under the name `slot`, which no other job may use.
    pub fn new(url: impl Into<String>, table: impl Into<String>, slot: impl Into<String>) -> Self {
        let options =
            Options::default().with(TABLE, table.into()).with(postgres::SLOT, slot.into());
        Self { options, url: url.into().into() }
    }

    common_setters!();

    setters! {
        /// Uses this publication, in place of one with the slot's name.
        publication(name: impl Into<String>) => with(postgres::PUBLICATION, name.into());
    }
}

#[diagnostic::do_not_recommend]
impl<T: InputType<Form = AsChanges>, C: Pick<T::Table, Row: FromRecord>>
    IntoSource<T, C, ViaConnector<Unbounded>> for PostgresCdc
{
    type Source = Result<PostgresCdcSource<C::Row>>;

    fn into_source(self, scan: Scan) -> Self::Source {
        let (of_url, schema) = options_of_url(&self.url, Dialect::Postgres)?;
        let of_url = schema
            .into_iter()
            .fold(of_url, |options, schema| options.with(postgres::SCHEMA, schema));
        PostgresCdcSource::new(of_url.with_all("", &self.options), scan)
    }
}
