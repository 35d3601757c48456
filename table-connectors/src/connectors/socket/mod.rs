//! The `socket` connector: lines from a TCP server, until it closes the connection.

pub mod builder;
pub mod descriptor;

use std::io::{self, ErrorKind, Read};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use self::descriptor as socket;
use table_core::connector::{Options, spelling};
use table_runtime::io::background::{Handover, Worker};
use table_runtime::io::source::Scan;
use table_runtime::{Error, RecordPlace, Result};

use crate::codec::{Decoder, FromRecord};
use crate::connectors::filesystem::text::{Piece, Supply, TextSource};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// How often a quiet connection looks whether its job is still there.
const READ_TIMEOUT: Duration = Duration::from_millis(100);

pub type SocketSource<R, D> = TextSource<R, D, Connection>;

pub struct Connection;

impl<R: FromRecord, D: Decoder> SocketSource<R, D> {
    pub fn new(options: Options, scan: Scan) -> Result<Self> {
        options.check(socket::KEYS)?;
        Self::with_supply(supply(&options), &options.with(spelling::IS_LIVE, true), &scan)
    }
}

fn supply(options: &Options) -> Supply {
    let host = options.text(socket::HOSTNAME).unwrap_or_default().to_owned();
    let port = options.number(socket::PORT).unwrap_or_default();
    let name =
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") };
    let place = RecordPlace::Socket { address: name.clone(), line: None };
    let pieces = Worker::new(16, move |handover| {
        let stream =
            connect(&host, port).map_err(|error| Error::io("connect", error).at(place.clone()))?;
        read(stream, place.clone(), handover).map_err(|error| Error::io("read", error).at(place))
    });
    Supply { pieces, name, is_live: true, shelf: None }
}

fn connect(host: &str, port: u16) -> io::Result<TcpStream> {
    let nowhere = Err(ErrorKind::AddrNotAvailable.into());
    (host, port).to_socket_addrs()?.fold(nowhere, |earlier, address| {
        earlier.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT))
    })
}

fn read(
    mut stream: TcpStream,
    place: RecordPlace,
    handover: &mut Handover<Piece>,
) -> io::Result<()> {
    stream.set_read_timeout(Some(READ_TIMEOUT))?;
    let mut buffer = vec![0; 64 * 1024];
    let mut goes_on = handover.give(Piece::Start(place, Vec::new(), None));
    while goes_on {
        goes_on = match stream.read(&mut buffer) {
            Ok(0) => {
                let _ = handover.give(Piece::End);
                false
            }
            Ok(length) => handover.give(Piece::Bytes(buffer[..length].to_vec())),
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
                ) =>
            {
                handover.is_wanted()
            }
            Err(error) => return Err(error),
        };
    }
    Ok(())
}
