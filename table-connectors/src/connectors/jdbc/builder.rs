//! A table of a database.

use std::time::Duration;

use table_core::connector::{DELIVERY_GUARANTEE, Options};
use table_core::{AsRows, InputType, Value};
use table_runtime::Result;
use table_runtime::api::lookup::IntoLookup;
use table_runtime::api::sink::IntoSink;
use table_runtime::api::source::{IntoSource, Pick};
use table_runtime::io::sink::Connected;
use table_runtime::io::source::Scan;

use super::{JdbcLookup, JdbcSink, JdbcSource, descriptor as jdbc};
use crate::builder::{Bounded, ViaConnector, setters};
use crate::codec::FromRecord;
use crate::connectors::FromOptions;

/// The `jdbc` connector: a table to write, to read once, or to look rows up in. It needs the feature `postgres` or `mysql`.
///
/// As a sink it appends, or keeps one row for each key if its struct has a primary key.
#[derive(Debug, Clone)]
#[must_use]
pub struct Jdbc {
    options: Options,
}

impl Jdbc {
    /// `url` is like `postgres://user:password@host:5432/database` or `jdbc:mysql://host/database?user=me`, and
    /// `table` like `totals` or `shop.totals`.
    pub fn new(url: impl Into<String>, table: impl Into<String>) -> Self {
        Self {
            options: Options::default().with(jdbc::URL, url.into()).with(jdbc::TABLE, table.into()),
        }
    }

    setters! {
        /// Takes the place of the URL's user.
        username(name: impl Into<String>) => with(jdbc::USERNAME, name.into());
        /// Takes the place of the URL's password, and needs no escapes.
        password(password: impl Into<String>) => with(jdbc::PASSWORD, password.into());
        /// Commits rows as they come, and not with the next checkpoint. After a crash, some are written again.
        at_least_once() => with(DELIVERY_GUARANTEE, "at-least-once");
        /// Tries a lost connection again for this long, in place of a minute.
        retry_for(timeout: Duration) => with_duration(jdbc::RETRY_TIMEOUT, timeout);
    }

    /// Has a lookup join remember the answers for this many keys, each for this long.
    pub fn cache(self, keys: usize, lifetime: Duration) -> Self {
        let options = self.options.with(jdbc::CACHE, "PARTIAL").with(jdbc::CACHE_ROWS, keys);
        Self { options: options.with_duration(jdbc::CACHE_LIFETIME, lifetime) }
    }
}

#[diagnostic::do_not_recommend]
impl<T: InputType<Form = AsRows>, C: Pick<T::Table, Row: FromRecord>>
    IntoSource<T, C, ViaConnector<Bounded>> for Jdbc
{
    type Source = Result<JdbcSource<C::Row>>;

    fn into_source(self, scan: Scan) -> Self::Source {
        JdbcSource::new(self.options, scan)
    }
}

#[diagnostic::do_not_recommend]
impl<T: InputType, C: Pick<T::Table, Row: FromRecord>, K: Value>
    IntoLookup<T, C, K, ViaConnector<()>> for Jdbc
{
    type Table = Result<JdbcLookup<K, C::Row>>;

    fn into_lookup(self, scan: Scan) -> Self::Table {
        JdbcLookup::new(self.options, scan)
    }
}

#[diagnostic::do_not_recommend]
impl<Item, Form> IntoSink<Item, Form, ViaConnector<()>> for Jdbc {
    type Target = Connected<JdbcSink>;

    fn into_target(self, scan: Scan) -> Self::Target {
        Connected::new(self.options, scan)
    }
}
