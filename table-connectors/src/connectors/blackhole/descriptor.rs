//! What the planner knows of the `blackhole` connector.

use table_core::connector::{
    ChangelogMode, ConnectorDescriptor, Guarantee, RustItem, SinkDescriptor,
};

pub static DESCRIPTOR: ConnectorDescriptor = ConnectorDescriptor {
    changelog: ChangelogMode::Retract,
    sink: Some(SinkDescriptor {
        writes_on_any_worker: true,
        ..SinkDescriptor::new(
            RustItem::Plain("connector::blackhole::BlackholeSink"),
            Guarantee::AtLeastOnce,
        )
    }),
    ..ConnectorDescriptor::named("blackhole")
};
