//! What the planner knows of the `jdbc` connector.

use table_core::connector::{
    Boundedness, BoundednessRule, ConnectorDescriptor, DELIVERY_GUARANTEE, Guarantee, Key, Kind,
    Objection, ObjectionKind, RustItem, SINK_PARALLELISM, SinkDescriptor, SourceDescriptor,
    TableDefinition,
};

pub static DESCRIPTOR: ConnectorDescriptor = ConnectorDescriptor {
    options: &[KEYS],
    older_options: &[
        ("connector.url", Some(URL.name)),
        ("connector.table", Some(TABLE.name)),
        ("connector.username", Some(USERNAME.name)),
        ("connector.password", Some(PASSWORD.name)),
        ("connector.driver", None),
        ("connector.write.flush.max-rows", None),
        ("connector.write.flush.interval", None),
        ("connector.write.max-retries", None),
        ("connector.lookup.cache.max-rows", Some(OLDER_CACHE_ROWS.name)),
        ("connector.lookup.cache.ttl", Some(OLDER_CACHE_LIFETIME.name)),
    ],
    // Its bounds are a filter too, so they cannot be passed over.
    unsupported_options: &[
        "scan.partition.",
        "lookup.partial-cache.expire-after-access",
        "lookup.full-cache.",
    ],
    source: Some(SourceDescriptor {
        lookup: Some("connector::jdbc::JdbcLookup"),
        ..SourceDescriptor::new(
            RustItem::Typed("connector::jdbc::JdbcSource"),
            BoundednessRule::Always(Boundedness::Stored),
        )
    }),
    sink: Some(SinkDescriptor {
        upserts_by_key: true,
        ..SinkDescriptor::new(
            RustItem::Dynamic("connector::jdbc::JdbcSink"),
            Guarantee::ExactlyOnce,
        )
    }),
    check,
    ..ConnectorDescriptor::named("jdbc")
};

pub const URL: Key = Key::required("url", Kind::Text);
pub const TABLE: Key = Key::required("table-name", Kind::Text);
pub const USERNAME: Key = Key::optional("username", Kind::Text);
pub const PASSWORD: Key = Key::optional("password", Kind::Text);
pub const RETRY_TIMEOUT: Key =
    Key::with_default("connection.max-retry-timeout", Kind::Duration, "60 s");
pub const CACHE: Key =
    Key::with_default("lookup.cache", Kind::Choice(&["NONE", "PARTIAL"]), "NONE");
pub const CACHE_ROWS: Key = Key::optional("lookup.partial-cache.max-rows", Kind::POSITIVE);
pub const CACHE_LIFETIME: Key =
    Key::optional("lookup.partial-cache.expire-after-write", Kind::Duration);
pub const CACHE_MISSING: Key =
    Key::with_default("lookup.partial-cache.cache-missing-key", Kind::Flag, "true");
pub const OLDER_CACHE_ROWS: Key = Key::optional("lookup.cache.max-rows", Kind::POSITIVE);
pub const OLDER_CACHE_LIFETIME: Key = Key::with_default("lookup.cache.ttl", Kind::Duration, "10 s");

pub const KEYS: &[Key] = &[
    URL,
    TABLE,
    USERNAME,
    PASSWORD,
    RETRY_TIMEOUT,
    DELIVERY_GUARANTEE,
    CACHE,
    CACHE_ROWS,
    CACHE_LIFETIME,
    CACHE_MISSING,
    OLDER_CACHE_ROWS,
    OLDER_CACHE_LIFETIME,
    // Accepted and not read: rows are streamed, batches follow the load, and tries go by time.
    SINK_PARALLELISM,
    Key::optional("driver", Kind::Text),
    Key::optional("scan.fetch-size", Kind::Integer(i64::MIN, i64::MAX)),
    Key::flag("scan.auto-commit"),
    Key::optional("lookup.max-retries", Kind::NATURAL),
    Key::optional("sink.buffer-flush.max-rows", Kind::NATURAL),
    Key::optional("sink.buffer-flush.interval", Kind::Duration),
    Key::optional("sink.max-retries", Kind::NATURAL),
];

/// Which feature it needs depends on the URL.
fn check(table: &TableDefinition) -> Vec<Objection> {
    const ADD_POSTGRES: &str = "turn it on: `cargo add typed-table --features postgres`";
    let needs = |feature: &str, help| {
        vec![
            Objection::new(URL.name, format!("this database needs the feature {feature}"))
                .help(help),
        ]
    };
    let url = table.literals.text(URL).map(|url| url.strip_prefix("jdbc:").unwrap_or(url));
    match url.map(|url| url.split(':').next().unwrap_or_default()) {
        Some("postgresql" | "postgres") if !cfg!(feature = "postgres") => {
            needs("`postgres`", ADD_POSTGRES)
        }
        Some("mysql" | "mariadb") if !cfg!(feature = "mysql") => {
            needs("`mysql`", "turn it on: `cargo add typed-table --features mysql`")
        }
        None if !cfg!(feature = "jdbc") => needs("`postgres` or `mysql`", ADD_POSTGRES),
        None | Some("postgresql" | "postgres" | "mysql" | "mariadb") => Vec::new(),
        Some(_) => {
            vec![
                Objection::new(URL.name, "another database than PostgreSQL or MySQL")
                    .of_kind(ObjectionKind::Unsupported),
            ]
        }
    }
}
