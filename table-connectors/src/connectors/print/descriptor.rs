//! What the planner knows of the `print` connector.

use table_core::connector::{
    ChangelogMode, ConnectorDescriptor, Guarantee, Key, Kind, RustItem, SINK_PARALLELISM,
    SinkDescriptor,
};

pub static DESCRIPTOR: ConnectorDescriptor = ConnectorDescriptor {
    options: &[&[IDENTIFIER, STANDARD_ERROR, SINK_PARALLELISM]],
    changelog: ChangelogMode::Retract,
    sink: Some(SinkDescriptor::new(
        RustItem::Plain("connector::print::PrintSink"),
        Guarantee::AtLeastOnce,
    )),
    ..ConnectorDescriptor::named("print")
};

pub const IDENTIFIER: Key = Key::optional("print-identifier", Kind::Text);
pub const STANDARD_ERROR: Key = Key::flag("standard-error");
