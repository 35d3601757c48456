//! The connectors, each in a folder with its `descriptor.rs` and its `builder.rs`.

crate::registry::folders! {
    table_core::connector::ConnectorDescriptor, codec: false;
    blackhole;
    datagen;
    filesystem;
    jdbc if "jdbc";
    kafka + UPSERT if "kafka";
    mysql_cdc if "mysql";
    postgres_cdc if "postgres";
    print;
    socket;
}

/// How generated code makes a connector's source, which is a `SplitSource` of the runtime.
#[cfg(feature = "runtime")]
pub trait FromOptions: Sized {
    fn new(
        options: table_core::connector::Options,
        scan: table_runtime::io::source::Scan,
    ) -> table_runtime::Result<Self>;
}
