//! Where a server is, and how to connect to it.

use std::fmt;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::Duration;

use table_runtime::{Error, ErrorKind, Result};

use super::capture::Log;
use super::{Attempt, Failure, Session};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Postgres,
    MySql,
}

/// It has no `Debug`, so that nothing can show its password.
#[derive(Clone, PartialEq)]
pub struct Server {
    pub dialect: Dialect,
    /// A name, an address, or the path of a Unix socket.
    pub host: String,
    pub port: u16,
    pub database: String,
    pub user: String,
    pub password: String,
    pub tls: Tls,
    pub connect_timeout: Duration,
    /// For how long a connection that is lost is tried again.
    pub retry_timeout: Duration,
}

#[derive(Clone, Default, PartialEq)]
pub struct Tls {
    /// `None` leaves it to the server's address.
    pub mode: Option<TlsMode>,
    /// A file of the certificates to trust.
    pub roots: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TlsMode {
    Disabled,
    /// TLS only if the server asks for it.
    Allowed,
    Preferred,
    /// TLS, with any certificate.
    Required,
    VerifiedIssuer,
    Verified,
}

impl TlsMode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Disabled => "disable",
            Self::Allowed => "allow",
            Self::Preferred => "prefer",
            Self::Required => "require",
            Self::VerifiedIssuer => "verify-ca",
            Self::Verified => "verify-full",
        }
    }

    /// It takes the words of PostgreSQL and those of MySQL.
    pub fn named(name: &str) -> Result<Self> {
        Ok(match name.to_ascii_lowercase().replace('_', "-").as_str() {
            "disable" | "disabled" => Self::Disabled,
            "allow" => Self::Allowed,
            "prefer" | "preferred" => Self::Preferred,
            "require" | "required" => Self::Required,
            "verify-ca" => Self::VerifiedIssuer,
            "verify-full" | "verify-identity" => Self::Verified,
            _ => {
                let cause = "the mode of TLS is none of disable, allow, prefer, require, verify-ca and verify-full";
                return Err(Error::new(ErrorKind::InvalidOption, cause));
            }
        })
    }
}

impl Dialect {
    pub fn quote(self, name: &str) -> String {
        let mark = if self == Self::Postgres { "\"" } else { "`" };
        format!("{mark}{}{mark}", name.replace(mark, &mark.repeat(2)))
    }

    /// `(?, ?), (?, ?)`, in a statement that has `earlier` parameters before them.
    pub fn placeholders(self, rows: usize, columns: usize, earlier: usize) -> String {
        let one = |at: usize| match self {
            Self::Postgres => format!("${}", earlier + at + 1),
            Self::MySql => "?".to_owned(),
        };
        let row = |row: usize| {
            format!("({})", Vec::from_iter((row * columns..).take(columns).map(one)).join(", "))
        };
        Vec::from_iter((0..rows).map(row)).join(", ")
    }
}

impl Server {
    pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

    pub fn socket(&self) -> Option<&Path> {
        self.host.starts_with('/').then(|| Path::new(&self.host))
    }

    pub fn connect(&self) -> Attempt<Box<dyn Session>> {
        match self.dialect {
            #[cfg(feature = "postgres")]
            Dialect::Postgres => Ok(Box::new(super::postgres::connect(self)?)),
            #[cfg(feature = "mysql")]
            Dialect::MySql => Ok(Box::new(super::mysql::connect(self)?)),
            #[allow(unreachable_patterns)]
            _ => Err(self.lacks_feature()),
        }
    }

    pub(super) fn log(&self, settings: super::capture::LogSettings) -> Attempt<Box<dyn Log>> {
        match self.dialect {
            #[cfg(feature = "postgres")]
            Dialect::Postgres => {
                Ok(Box::new(super::postgres::WriteAheadLog::new(self.clone(), settings)))
            }
            #[cfg(feature = "mysql")]
            Dialect::MySql => Ok(Box::new(super::mysql::BinaryLog::new(self.clone(), &settings))),
            #[allow(unreachable_patterns)]
            _ => Err(self.lacks_feature()),
        }
    }

    fn lacks_feature(&self) -> Failure {
        let feature = if self.dialect == Dialect::Postgres { "postgres" } else { "mysql" };
        let cause = format!(
            "this URL needs the feature `{feature}`: `cargo add typed-table --features {feature}`"
        );
        Error::new(ErrorKind::InvalidOption, cause).into()
    }

    /// Calls `connect` with the server's addresses, and with `Disabled` or a mode that needs TLS. If TLS is optional
    /// and the server refuses one way, it tries the other.
    pub(super) fn negotiate<T>(
        &self,
        connect: impl Fn(&[SocketAddr], TlsMode) -> Attempt<T>,
    ) -> Attempt<T> {
        if self.socket().is_some() {
            return connect(&[], TlsMode::Disabled);
        }
        let addresses: Vec<_> = (&*self.host, self.port).to_socket_addrs()?.collect();
        let is_local = addresses.iter().all(|address| address.ip().to_canonical().is_loopback());
        let by_default =
            if is_local && self.tls.roots.is_none() { TlsMode::Allowed } else { TlsMode::Verified };
        let [first, second] = match self.tls.mode.unwrap_or(by_default) {
            TlsMode::Allowed => [TlsMode::Disabled, TlsMode::Required],
            TlsMode::Preferred => [TlsMode::Required, TlsMode::Disabled],
            only => {
                return connect(&addresses, only).map_err(|failure| self.with_tls_cure(failure));
            }
        };
        match connect(&addresses, first) {
            Err(refusal @ Failure::Refused { .. }) => connect(&addresses, second)
                .map_err(|failure| if failure.has_code(&[NO_TLS]) { refusal } else { failure }),
            outcome => outcome,
        }
    }

    fn with_tls_cure(&self, failure: Failure) -> Failure {
        match failure {
            Failure::Fatal(error) if error.reason().contains("certificate") => {
                Failure::fatal(format!(
                    "{}; name a file with its issuer's certificate in `sslrootcert`, or set `sslmode` to `require` to \
                 trust any server",
                    error.reason()
                ))
            }
            refusal if refusal.has_code(&[NO_TLS]) => refusal.explained(
                "use TLS",
                "turn it on there, or set `sslmode` to `disable` to do without",
            ),
            other => other,
        }
    }
}

const NO_TLS: &str = "no TLS";

pub(super) fn no_tls() -> Failure {
    Failure::Refused { code: NO_TLS.to_owned(), message: "the server has none".to_owned() }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = if self.dialect == Dialect::Postgres { "PostgreSQL" } else { "MySQL" };
        match self.socket() {
            Some(path) => write!(f, "{name} at {}", path.display()),
            None => write!(f, "{name} at {}:{}", self.host, self.port),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    /// The modes that are tried if each is refused. Nothing is connected to.
    fn modes(url: &str) -> Vec<TlsMode> {
        let (tried, (server, _)) =
            (RefCell::new(Vec::new()), Server::of_url(url, Duration::ZERO).unwrap());
        let _ = server.negotiate::<()>(|_, mode| {
            tried.borrow_mut().push(mode);
            Err(no_tls())
        });
        tried.into_inner()
    }

    #[test]
    fn a_server_beyond_loopback_is_verified_unless_the_url_says_otherwise() {
        use TlsMode::*;
        assert_eq!(modes("jdbc:postgresql://192.0.2.1/shop"), [Verified]);
        assert_eq!(modes("jdbc:mysql://[2001:db8::1]:3306/shop"), [Verified]);
        assert_eq!(modes("jdbc:mysql://192.0.2.1/shop?useSSL=false"), [Disabled]);
        assert_eq!(modes("jdbc:postgresql://192.0.2.1/shop?sslmode=prefer"), [Required, Disabled]);
        assert_eq!(modes("jdbc:postgresql://127.0.0.1/shop"), [Disabled, Required]);
        assert_eq!(modes("jdbc:postgresql:///shop?host=/run/postgresql"), [Disabled]);
    }
}
