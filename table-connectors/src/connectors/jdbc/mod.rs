//! The `jdbc` connector: a table of PostgreSQL or MySQL to write, to read once, or to look rows up in.

mod batch;
pub mod builder;
pub mod descriptor;
mod ledger;
mod lookup;
mod scan;
mod sink;
mod statements;
mod writer;

use std::sync::Arc;

use descriptor as jdbc;
pub use lookup::JdbcLookup;
pub use scan::JdbcSource;
pub use sink::JdbcSink;
use table_core::connector::Options;
use table_runtime::{ErrorKind, Result};

use crate::database::{Link, Server, TableName};

/// A table on its server.
#[derive(Clone)]
struct Address {
    server: Server,
    name: TableName,
}

/// A link stops trying once this is dropped.
#[derive(Default)]
struct Presence(Arc<()>);

impl Address {
    fn of(options: &Options) -> Result<Self> {
        options.check(jdbc::KEYS)?;
        let retry_timeout = options.duration(jdbc::RETRY_TIMEOUT).unwrap_or_default();
        let (mut server, schema) =
            Server::of_url(options.text(jdbc::URL).unwrap_or_default(), retry_timeout)?;
        options.text(jdbc::USERNAME).inspect(|user| server.user = (*user).to_owned());
        options.text(jdbc::PASSWORD).inspect(|password| server.password = (*password).to_owned());
        Ok(Self {
            server,
            name: TableName {
                schema,
                table: options.text(jdbc::TABLE).unwrap_or_default().to_owned(),
            },
        })
    }

    fn link(&self, purpose: (ErrorKind, String), presence: &Presence) -> Link {
        let presence = Arc::downgrade(&presence.0);
        Link::new(self.server.clone(), purpose, move || presence.strong_count() > 0)
    }

    /// It leaves out the host, which can change while the database stays the same.
    fn in_words(&self) -> String {
        format!("{} of the database `{}`", self.name, self.server.database)
    }
}
