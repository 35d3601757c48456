//! What the planner knows of the `postgres-cdc` connector.

use table_core::connector::{
    ConnectorDescriptor, Key, Kind, MetadataKey, Objection, RustItem, TableDefinition,
};

use crate::capture_options::{self as capture, DATABASE_NAME, OP_TS, TABLE_NAME};

pub static DESCRIPTOR: ConnectorDescriptor = ConnectorDescriptor {
    options: &[capture::KEYS, KEYS],
    metadata: &[DATABASE_NAME, SCHEMA_NAME, TABLE_NAME, OP_TS],
    check,
    ..capture::descriptor(
        "postgres-cdc",
        RustItem::Typed("connector::postgres_cdc::PostgresCdcSource"),
    )
};

const SCHEMA_NAME: MetadataKey = MetadataKey { key: "schema_name", ..TABLE_NAME };

pub const PORT: Key = Key::with_default("port", Kind::Integer(1, 65_535), "5432");
pub const SCHEMA: Key = Key::optional("schema-name", Kind::Text);
pub const SLOT: Key = Key::required("slot.name", Kind::Text);
pub const PUBLICATION: Key = Key::optional("debezium.publication.name", Kind::Text);
/// Flink's names for the options of TLS.
pub const DEBEZIUM_SSL_MODE: Key = Key::optional("debezium.database.sslmode", Kind::Text);
pub const DEBEZIUM_SSL_ROOT: Key = Key::optional("debezium.database.sslrootcert", Kind::Text);

pub const KEYS: &[Key] = &[
    PORT,
    SCHEMA,
    SLOT,
    PUBLICATION,
    DEBEZIUM_SSL_MODE,
    DEBEZIUM_SSL_ROOT,
    // Accepted and not read: the plugin is always `pgoutput`, and the changes are always whole.
    Key::optional("decoding.plugin.name", Kind::Text),
    Key::optional("changelog-mode", Kind::Choice(&["all", "upsert"])),
    Key::optional("heartbeat.interval.ms", Kind::Duration),
];

fn check(table: &TableDefinition) -> Vec<Objection> {
    let slot = table.literals.text(SLOT).and_then(|slot| check_slot(slot).err());
    capture::check(table).into_iter().chain(slot).collect()
}

pub fn check_slot(slot: &str) -> Result<(), Objection> {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
    if (1..64).contains(&slot.len()) && slot.bytes().all(is_allowed) {
        return Ok(());
    }
    Err(Objection::new(
        SLOT.name,
        "'slot.name' takes up to 63 small letters, digits and underscores",
    ))
}
