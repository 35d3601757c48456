//! The formats, each in a folder with its `descriptor.rs`, its `builder.rs` and its `CODEC`.

crate::registry::folders! {
    table_core::connector::FormatDescriptor, codec: true;
    csv;
    debezium_json;
    json;
    raw;
}
