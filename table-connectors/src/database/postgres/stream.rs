//! The bytes to and from PostgreSQL: over a Unix socket, TCP or TLS.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use postgres_protocol::message::frontend;
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{
    CertificateError, ClientConfig, ClientConnection, DigitallySignedStruct, RootCertStore,
    SignatureScheme, StreamOwned,
};
use socket2::{Socket, TcpKeepalive};

use crate::database::server::no_tls;
use crate::database::{Attempt, Failure, Server, TlsMode};

/// After this long a silence, the kernel finds out whether the server is still there.
const KEEPALIVE: Duration = Duration::from_secs(30);

pub enum Stream {
    Plain(Socket),
    Tls(Box<StreamOwned<ClientConnection, Socket>>),
}

impl Stream {
    pub fn open(server: &Server, addresses: &[SocketAddr], mode: TlsMode) -> Attempt<Self> {
        let mut socket = match server.socket() {
            #[cfg(unix)]
            Some(directory) => {
                let path = directory.join(format!(".s.PGSQL.{}", server.port));
                std::os::fd::OwnedFd::from(std::os::unix::net::UnixStream::connect(path)?).into()
            }
            _ => over_tcp(addresses, server.connect_timeout)?,
        };
        socket.set_read_timeout(Some(server.connect_timeout))?;
        if mode == TlsMode::Disabled {
            return Ok(Self::Plain(socket));
        }
        let (mut request, mut answer) = (bytes::BytesMut::new(), [0]);
        frontend::ssl_request(&mut request);
        socket.write_all(&request)?;
        socket.read_exact(&mut answer)?;
        if answer != *b"S" {
            return Err(no_tls());
        }
        let client = tls_client(server, mode)
            .map_err(|error| Failure::fatal(format!("cannot use TLS: {error}")))?;
        Ok(Self::Tls(StreamOwned::new(client, socket).into()))
    }

    pub fn set_read_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        match self {
            Self::Plain(socket) => socket.set_read_timeout(timeout),
            Self::Tls(stream) => stream.sock.set_read_timeout(timeout),
        }
    }

    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain(socket) => socket.read(buffer),
            Self::Tls(stream) => stream.read(buffer),
        }
    }

    pub fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Plain(socket) => socket.write_all(bytes),
            Self::Tls(stream) => stream.write_all(bytes).and_then(|()| stream.flush()),
        }
    }
}

fn over_tcp(addresses: &[SocketAddr], timeout: Duration) -> io::Result<Socket> {
    let nowhere = Err(io::ErrorKind::AddrNotAvailable.into());
    let stream = addresses.iter().fold(nowhere, |earlier, address| {
        earlier.or_else(|_| TcpStream::connect_timeout(address, timeout))
    })?;
    stream.set_nodelay(true)?;
    let socket = Socket::from(stream);
    socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE))?;
    Ok(socket)
}

fn tls_client(
    server: &Server,
    mode: TlsMode,
) -> Result<ClientConnection, Box<dyn std::error::Error>> {
    let mut roots = RootCertStore::empty();
    match &server.tls.roots {
        Some(path) => {
            let unreadable = |error| format!("{}: {error}", path.display());
            for certificate in CertificateDer::pem_file_iter(path).map_err(unreadable)? {
                roots.add(certificate.map_err(unreadable)?)?;
            }
        }
        None => roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned()),
    }
    #[allow(
        deprecated,
        reason = "the client for MySQL has ring too, and fails if rustls has two providers"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let strict =
        WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone()).build()?;
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier { strict, mode }))
        .with_no_client_auth();
    Ok(ClientConnection::new(config.into(), ServerName::try_from(server.host.clone())?)?)
}

/// It forgives what the mode does not ask for.
#[derive(Debug)]
struct Verifier {
    strict: Arc<WebPkiServerVerifier>,
    mode: TlsMode,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        use CertificateError::{NotValidForName, NotValidForNameContext};
        match (self.mode, self.strict.verify_server_cert(own, chain, name, ocsp, now)) {
            (TlsMode::Required, _)
            | (
                TlsMode::VerifiedIssuer,
                Err(rustls::Error::InvalidCertificate(
                    NotValidForName | NotValidForNameContext { .. },
                )),
            ) => Ok(ServerCertVerified::assertion()),
            (_, verdict) => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.strict.verify_tls12_signature(message, own, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.strict.verify_tls13_signature(message, own, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.strict.supported_verify_schemes()
    }
}
