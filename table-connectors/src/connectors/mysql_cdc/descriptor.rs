//! What the planner knows of the `mysql-cdc` connector.

use table_core::connector::{ConnectorDescriptor, Key, Kind, RustItem};

use crate::capture_options::{self as capture, DATABASE_NAME, OP_TS, TABLE_NAME};

pub static DESCRIPTOR: ConnectorDescriptor = ConnectorDescriptor {
    options: &[capture::KEYS, KEYS],
    metadata: &[DATABASE_NAME, TABLE_NAME, OP_TS],
    ..capture::descriptor("mysql-cdc", RustItem::Typed("connector::mysql_cdc::MySqlCdcSource"))
};

pub const PORT: Key = Key::with_default("port", Kind::Integer(1, 65_535), "3306");
/// A number, or a range of which the first is used.
pub const SERVER_ID: Key = Key::optional("server-id", Kind::Text);
pub const IGNORE_CASCADES: Key = Key::flag("scan.ignore-cascades");
/// Flink's names for the options of TLS.
pub const JDBC_SSL_MODE: Key = Key::optional("jdbc.properties.sslMode", Kind::Text);
pub const JDBC_USE_SSL: Key = Key::flag("jdbc.properties.useSSL");

pub const KEYS: &[Key] = &[
    PORT,
    SERVER_ID,
    IGNORE_CASCADES,
    JDBC_SSL_MODE,
    JDBC_USE_SSL,
    // Accepted and not read: instants are read in UTC, whatever the server's zone.
    Key::optional("server-time-zone", Kind::Text),
    Key::optional("heartbeat.interval", Kind::Duration),
    Key::flag("jdbc.properties.allowPublicKeyRetrieval"),
];
