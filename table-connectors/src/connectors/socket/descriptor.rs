//! What the planner knows of the `socket` connector.

use table_core::connector::{
    Boundedness, BoundednessRule, ConnectorDescriptor, FORMAT, Key, Kind, RustItem,
    SourceDescriptor,
};

pub static DESCRIPTOR: ConnectorDescriptor = ConnectorDescriptor {
    options: &[KEYS],
    older_options: &[("connector.host", Some(HOSTNAME.name))],
    source: Some(SourceDescriptor::new(
        RustItem::Decoding("connector::socket::SocketSource"),
        BoundednessRule::Always(Boundedness::Open),
    )),
    ..ConnectorDescriptor::with_one_format("socket")
};

pub const HOSTNAME: Key = Key::required("hostname", Kind::Text);
pub const PORT: Key = Key::required("port", Kind::Integer(1, 65_535));
/// The format says where a record ends, so only the line feed is accepted.
const DELIMITER: Key = Key::optional("byte-delimiter", Kind::Choice(&["10"]));

pub const KEYS: &[Key] = &[HOSTNAME, PORT, FORMAT, DELIMITER];
