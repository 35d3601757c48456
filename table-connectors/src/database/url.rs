//! A JDBC URL. No message repeats any of it but the name of a property, since it may hold a password.

use std::time::Duration;

use percent_encoding::percent_decode_str;
use table_runtime::{Error, ErrorKind, Result};

use super::{Dialect, Server, Tls, TlsMode};

/// Its `Debug` shows nothing of it.
#[derive(Clone)]
pub struct SecretUrl(String);

impl SecretUrl {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for SecretUrl {
    fn from(url: String) -> Self {
        Self(url)
    }
}

impl std::fmt::Debug for SecretUrl {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("…")
    }
}

fn invalid(problem: &str) -> Error {
    Error::new(ErrorKind::InvalidOption, format!("the 'url' {problem}"))
}

fn decoded(text: &str) -> Result<String> {
    Ok(percent_decode_str(text).decode_utf8().map_err(|_| invalid("is not UTF-8"))?.into_owned())
}

impl Server {
    /// Also gives the schema that the URL names.
    pub fn of_url(url: &str, retry_timeout: Duration) -> Result<(Self, Option<String>)> {
        let form = || {
            invalid(
                "is not like `jdbc:postgresql://host:5432/database` or `jdbc:mysql://host:3306/database`",
            )
        };
        let (scheme, rest) =
            url.strip_prefix("jdbc:").unwrap_or(url).split_once("://").ok_or_else(form)?;
        let (dialect, usual_port) = match scheme {
            "postgresql" | "postgres" => (Dialect::Postgres, 5432),
            "mysql" | "mariadb" => (Dialect::MySql, 3306),
            _ => return Err(form()),
        };
        let (rest, properties) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, database) = rest.split_once('/').unwrap_or((rest, ""));
        let (login, address) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (host, port) = match address.rsplit_once(':').filter(|_| !address.ends_with(']')) {
            Some((host, port)) => (host, port.parse().map_err(|_| form())?),
            None => (address, usual_port),
        };
        if host.contains(',') {
            return Err(invalid("names several hosts, which is not supported yet"));
        } else if database.contains('@') {
            return Err(invalid("has an `@` after its host; write a `/` in a password as `%2F`"));
        }
        let mut server = Self {
            dialect,
            host: decoded(if host.is_empty() {
                "localhost"
            } else {
                host.trim_matches(['[', ']'])
            })?,
            port,
            database: decoded(database)?,
            user: decoded(user)?,
            password: decoded(password)?,
            tls: Tls::default(),
            connect_timeout: Self::CONNECT_TIMEOUT,
            retry_timeout,
        };
        let mut schema = None;
        for property in properties.split('&') {
            let (name, value) = property.split_once('=').unwrap_or((property, "true"));
            let value = decoded(value)?;
            match name.to_ascii_lowercase().as_str() {
                "user" => server.user = value,
                "password" => server.password = value,
                "host" | "socket" | "localsocket" => server.host = value,
                "currentschema" => schema = Some(value),
                "sslmode" => server.tls.mode = Some(TlsMode::named(&value)?),
                "sslrootcert" | "serversslcert" => server.tls.roots = Some(value.into()),
                "ssl" | "usessl" => {
                    let is_off = value.eq_ignore_ascii_case("false");
                    server.tls.mode.get_or_insert(if is_off {
                        TlsMode::Disabled
                    } else {
                        TlsMode::Verified
                    });
                }
                // To pass over these would make a connection less safe than it was meant to be.
                other
                    if ["ssl", "trustcert", "clientcert"]
                        .iter()
                        .any(|start| other.starts_with(start)) =>
                {
                    return Err(invalid(&format!(
                        "has the property `{name}`, which is not supported yet"
                    )));
                }
                // The others tune Java's drivers.
                _ => {}
            }
        }
        Ok((server, schema))
    }
}
