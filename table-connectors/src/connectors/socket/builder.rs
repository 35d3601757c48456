//! Lines from a TCP server.

use std::net::SocketAddr;

use super::{SocketSource, descriptor as socket};
use table_core::InputType;
use table_core::connector::Options;
use table_runtime::Result;
use table_runtime::api::source::{IntoSource, Pick};
use table_runtime::io::source::Scan;

use crate::builder::{Format, Reads, Unbounded, ViaConnector};
use crate::codec::FromRecord;
use crate::connectors::FromOptions;
use crate::formats::csv::builder::Csv;

/// The `socket` connector: the lines that a TCP server sends, until it closes the connection.
///
/// Its format is [`Csv`] without a header, unless it is given another.
#[derive(Debug, Clone)]
#[must_use]
pub struct Socket<F = Csv> {
    options: Options,
    format: F,
}

impl Socket {
    /// The server with this name or address. It is connected to when the query runs.
    pub fn new(host: impl Into<String>, port: u16) -> Self {
        let options =
            Options::default().with(socket::HOSTNAME, host.into()).with(socket::PORT, port);
        Self { options, format: Csv::new() }
    }
}

impl From<SocketAddr> for Socket {
    fn from(address: SocketAddr) -> Self {
        Self::new(address.ip().to_string(), address.port())
    }
}

impl<F: Format> Socket<F> {
    /// The format of the lines.
    pub fn format<G: Format>(self, format: G) -> Socket<G> {
        Socket { options: self.options, format }
    }
}

#[diagnostic::do_not_recommend]
impl<T: InputType, C: Pick<T::Table, Row: FromRecord>, F: Reads<T::Form>>
    IntoSource<T, C, ViaConnector<Unbounded>> for Socket<F>
{
    type Source = Result<SocketSource<C::Row, F::Decoder>>;

    fn into_source(self, scan: Scan) -> Self::Source {
        SocketSource::new(self.options.with_all("", &self.format.options(false)), scan)
    }
}
