//! The `socket` connector: lines from a TCP server, until it closes the connection.

pub mod builder;
pub mod descriptor;

use std::io::{self, ErrorKind, Read};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use self::descriptor as socket;
use table_core::connector::{Options, spelling};
use table_runtime::io::background::{Handover, Worker};
use table_runtime::io::source::{Properties, Scan, Single, SplitSource};
use table_runtime::{Error, RecordPlace, Result};

use crate::codec::{Decoder, FromRecord};
use crate::connectors::FromOptions;
use crate::transport::{Piece, Supply, TextReader, TextSplit};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// How often a quiet connection looks whether its job is still there.
const READ_TIMEOUT: Duration = Duration::from_millis(100);

/// Its one split is the connection.
pub type SocketSource<R, D> = SplitSource<Single<TextSplit>, TextReader<R, D, TextSplit>>;

impl<R: FromRecord, D: Decoder> FromOptions for SocketSource<R, D> {
    fn new(options: Options, scan: Scan) -> Result<Self> {
        options.check(socket::KEYS)?;
        let (address, split) = connection(&options);
        let reader = TextReader::new(address, None, &options.with(spelling::IS_LIVE, true), &scan)?;
        Ok(SplitSource::single(split, reader, Properties { can_rewind: false, ..Properties::LIVE }))
    }
}

/// Returns the address too.
fn connection(options: &Options) -> (String, TextSplit) {
    let host = options.text(socket::HOSTNAME).unwrap_or_default().to_owned();
    let port = options.number(socket::PORT).unwrap_or_default();
    let name =
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") };
    let place = RecordPlace::Socket { address: name.clone(), line: None };
    let origin = place.clone();
    let pieces = Worker::new(16, move |handover| {
        let stream =
            connect(&host, port).map_err(|error| Error::io("connect", error).at(place.clone()))?;
        read(stream, handover).map_err(|error| Error::io("read", error).at(place))
    });
    (name, TextSplit::new(origin, Supply::Thread(pieces)))
}

fn connect(host: &str, port: u16) -> io::Result<TcpStream> {
    let nowhere = Err(ErrorKind::AddrNotAvailable.into());
    (host, port).to_socket_addrs()?.fold(nowhere, |earlier, address| {
        earlier.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT))
    })
}

fn read(mut stream: TcpStream, handover: &mut Handover<Piece>) -> io::Result<()> {
    stream.set_read_timeout(Some(READ_TIMEOUT))?;
    let mut buffer = vec![0; 64 * 1024];
    let mut goes_on = true;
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
