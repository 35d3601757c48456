//! The connectors, each in a folder with its `descriptor.rs` and its `builder.rs`.

crate::registry::folders! {
    table_core::connector::ConnectorDescriptor, codec: false;
    blackhole;
    datagen;
    filesystem;
    kafka + UPSERT if "kafka";
    print;
    socket;
}
