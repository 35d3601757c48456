//! What the descriptors of `postgres-cdc` and `mysql-cdc` have in common.

use table_core::connector::{
    Boundedness, BoundednessRule, ChangelogMode, ConnectorDescriptor, Key, Kind, MetadataKey,
    Objection, ObjectionKind, RustItem, SourceDescriptor, TableDefinition,
};

pub const HOSTNAME: Key = Key::required("hostname", Kind::Text);
pub const USERNAME: Key = Key::required("username", Kind::Text);
pub const PASSWORD: Key = Key::optional("password", Kind::Text);
pub const DATABASE: Key = Key::required("database-name", Kind::Text);
pub const TABLE: Key = Key::required("table-name", Kind::Text);
pub const STARTUP_MODE: Key = Key::with_default("scan.startup.mode", Kind::Text, "initial").fixed();
pub const CONNECT_TIMEOUT: Key = Key::with_default("connect.timeout", Kind::Duration, "30 s");
pub const RETRY_TIMEOUT: Key =
    Key::with_default("connection.max-retry-timeout", Kind::Duration, "60 s");
pub const SSL_MODE: Key = Key::optional("sslmode", Kind::Text);
pub const SSL_ROOT: Key = Key::optional("sslrootcert", Kind::Text);

pub const KEYS: &[Key] = &[
    HOSTNAME,
    USERNAME,
    PASSWORD,
    DATABASE,
    TABLE,
    STARTUP_MODE,
    CONNECT_TIMEOUT,
    RETRY_TIMEOUT,
    SSL_MODE,
    SSL_ROOT,
    // Accepted and not read: they tune how Flink does what is always done here.
    Key::flag("scan.incremental.snapshot.enabled"),
    Key::optional("scan.incremental.snapshot.chunk.size", Kind::POSITIVE),
    Key::optional("scan.incremental.snapshot.chunk.key-column", Kind::Text),
    Key::optional("scan.snapshot.fetch.size", Kind::POSITIVE),
    Key::optional("connect.max-retries", Kind::NATURAL),
    Key::optional("connection.pool.size", Kind::POSITIVE),
];

pub const TABLE_NAME: MetadataKey =
    MetadataKey { key: "table_name", data_type: "STRING NOT NULL", is_writable: false };
pub const DATABASE_NAME: MetadataKey = MetadataKey { key: "database_name", ..TABLE_NAME };
pub const OP_TS: MetadataKey =
    MetadataKey { key: "op_ts", data_type: "TIMESTAMP_LTZ(3) NOT NULL", ..TABLE_NAME };

pub const fn descriptor(name: &'static str, code: RustItem) -> ConnectorDescriptor {
    let source = SourceDescriptor::new(code, BoundednessRule::Always(Boundedness::Endless));
    ConnectorDescriptor {
        changelog: ChangelogMode::Retract,
        unsupported_options: &["debezium.", "jdbc.properties.", "scan.", "chunk-"],
        unsupported_metadata: &["row_kind"],
        source: Some(SourceDescriptor {
            has_exact_changes: true,
            way_to_end: Some("to read the table once, use the connector 'jdbc'"),
            ..source
        }),
        check,
        ..ConnectorDescriptor::named(name)
    }
}

pub fn check(table: &TableDefinition) -> Vec<Objection> {
    const OF_FLINK: [&str; 5] =
        ["earliest-offset", "committed-offset", "specific-offset", "timestamp", "snapshot"];
    match table.options.text(STARTUP_MODE).unwrap_or_default().to_ascii_lowercase().as_str() {
        "initial" | "latest-offset" => Vec::new(),
        mode if OF_FLINK.contains(&mode) => {
            vec![
                Objection::new(STARTUP_MODE.name, format!("the start '{mode}'"))
                    .of_kind(ObjectionKind::Unsupported),
            ]
        }
        _ => vec![Objection::new(
            STARTUP_MODE.name,
            "'scan.startup.mode' takes 'initial' or 'latest-offset'",
        )],
    }
}
