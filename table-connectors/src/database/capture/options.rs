//! From a table's options, or a builder's, to what is followed.

use std::time::Duration;

use table_core::connector::Options;
use table_runtime::io::source::Scan;
use table_runtime::{Error, ErrorKind, Result};

use super::{Capture, LogSettings};
use crate::capture_options::*;
use crate::database::{Dialect, SecretUrl, Server, TableName, Tls, TlsMode};

impl Capture {
    /// From the options that both connectors have. The last argument has the port, and the mode and the file of TLS
    /// under the connector's own names.
    pub fn new(
        dialect: Dialect,
        options: &Options,
        scan: Scan,
        (port, [mode, roots]): (Option<u16>, [Option<&str>; 2]),
    ) -> Result<Self> {
        options.check(KEYS)?;
        let text = |key| options.text(key).unwrap_or_default().to_owned();
        let mode = options.text(SSL_MODE).or(mode).map(TlsMode::named).transpose()?;
        let server = Server {
            dialect,
            host: text(HOSTNAME),
            port: port.unwrap_or_default(),
            database: String::new(),
            user: text(USERNAME),
            password: text(PASSWORD),
            tls: Tls { mode, roots: options.text(SSL_ROOT).or(roots).map(Into::into) },
            connect_timeout: options
                .duration(CONNECT_TIMEOUT)
                .unwrap_or_default()
                .max(Duration::from_millis(1)),
            retry_timeout: options.duration(RETRY_TIMEOUT).unwrap_or_default(),
        };
        let (name, takes_snapshot) =
            (TableName { schema: None, table: text(TABLE) }, options.is(STARTUP_MODE, "initial"));
        Ok(Self { server, name, scan, takes_snapshot, settings: LogSettings::default() })
    }
}

/// The options that a builder's URL stands for, and the schema that it names.
pub fn options_of_url(url: &SecretUrl, dialect: Dialect) -> Result<(Options, Option<String>)> {
    let (server, schema) = Server::of_url(url.as_str(), Duration::ZERO)?;
    if server.dialect != dialect {
        return Err(Error::new(
            ErrorKind::InvalidOption,
            "the 'url' is that of another kind of database",
        ));
    }
    let options = Options::default()
        .with(HOSTNAME, server.host)
        .with_named("port", server.port)
        .with(DATABASE, server.database)
        .with(USERNAME, server.user)
        .with(PASSWORD, server.password);
    let options = server
        .tls
        .mode
        .into_iter()
        .fold(options, |options, mode| options.with(SSL_MODE, mode.name()));
    Ok((
        server
            .tls
            .roots
            .iter()
            .fold(options, |options, path| options.with(SSL_ROOT, path.display())),
        schema,
    ))
}

/// The methods that both builders have.
macro_rules! common_setters {
    () => {
        $crate::builder::setters! {
            /// Takes the place of the URL's user.
            username(name: impl Into<String>) => with($crate::capture_options::USERNAME, name.into());
            /// Takes the place of the URL's password, and needs no escapes.
            password(password: impl Into<String>) => with($crate::capture_options::PASSWORD, password.into());
            /// Starts with the changes from now on. A row that was there before is inserted when it first changes.
            without_snapshot() => with($crate::capture_options::STARTUP_MODE, "latest-offset");
            /// Tries a lost connection again for this long, in place of a minute.
            retry_for(timeout: std::time::Duration) => with_duration($crate::capture_options::RETRY_TIMEOUT, timeout);
        }
    };
}
pub(crate) use common_setters;
