//! MySQL and MariaDB, through the crate `mysql`.

mod catalog;
mod json;
mod log;
mod rows;
mod values;
mod xa;

use std::fmt::Write;
use std::time::Duration;

pub use log::BinaryLog;
use mysql::consts::ColumnType as WireType;
use mysql::prelude::Queryable;
use mysql::{Column, Conn, DriverError, OptsBuilder, SslOpts, Value};

use super::server::no_tls;
use super::{
    Attempt, ColumnType, Failure, Parameter, RealTable, RowVisitor, Server, Session, TableName,
    TlsMode, text,
};

/// The mode refuses a value rather than change it. The server must not give up on a job that is slow to read.
const SETTINGS: [&str; 2] = [
    "SET NAMES utf8mb4",
    "SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO', autocommit = 1, \
     net_write_timeout = 31536000",
];
const KEEPALIVE_MILLIS: u32 = 30_000;
const BINARY_CHARSET: u16 = 63;

pub struct MySqlSession(Conn);

pub fn connect(server: &Server) -> Attempt<MySqlSession> {
    open(server, None).map(MySqlSession)
}

fn open(server: &Server, read_timeout: Option<Duration>) -> Attempt<Conn> {
    server.negotiate(|_, mode| {
        let tls = SslOpts::default()
            .with_root_cert_path(server.tls.roots.clone())
            .with_danger_skip_domain_validation(mode != TlsMode::Verified)
            .with_danger_accept_invalid_certs(mode == TlsMode::Required);
        let options = OptsBuilder::new()
            .ip_or_hostname(Some(&server.host).filter(|_| server.socket().is_none()))
            .socket(server.socket().map(|_| &server.host))
            .prefer_socket(false)
            .tcp_port(server.port)
            .user(Some(&server.user))
            .pass(Some(&server.password))
            .db_name(Some(&server.database).filter(|name| !name.is_empty()))
            .ssl_opts((mode != TlsMode::Disabled).then_some(tls))
            .tcp_connect_timeout(Some(server.connect_timeout))
            .tcp_keepalive_time_ms(Some(KEEPALIVE_MILLIS))
            .read_timeout(read_timeout)
            .init(SETTINGS.to_vec());
        Ok(Conn::new(options)?)
    })
}

impl From<mysql::Error> for Failure {
    fn from(error: mysql::Error) -> Self {
        use mysql::Error::*;
        match error {
            IoError(error) => error.into(),
            MySqlError(error) => match error.code {
                // Too many connections, a server that stops, a lock, a deadlock, a server that is only read for now, a
                // statement or a connection that has been killed, a table that has just changed, and an idle connection.
                1040 | 1053 | 1205 | 1213 | 1290 | 1317 | 1927 | 1412 | 4031 => {
                    Self::Transient(error.message)
                }
                code => Self::Refused { code: code.to_string(), message: error.message },
            },
            DriverError(self::DriverError::TlsNotSupported) => no_tls(),
            DriverError(self::DriverError::CouldNotConnect(Some((_, cause, _)))) => {
                Self::Transient(cause)
            }
            DriverError(
                own @ (self::DriverError::ConnectTimeout | self::DriverError::UnexpectedPacket),
            ) => Self::Transient(own.to_string()),
            CodecError(error) => {
                match std::error::Error::source(&error).or(Some(&error)).map(ToString::to_string) {
                    Some(cause) if cause.contains("certificate") || cause.contains("too large") => {
                        Self::fatal(cause)
                    }
                    cause => Self::Transient(cause.unwrap_or_default()),
                }
            }
            other => Self::fatal(other.to_string()),
        }
    }
}

impl Session for MySqlSession {
    fn run(&mut self, sql: &str) -> Attempt<()> {
        Ok(self.0.query_drop(sql)?)
    }

    fn query(
        &mut self,
        sql: &str,
        parameters: &[Parameter<'_>],
        visit: &mut RowVisitor<'_>,
    ) -> Attempt<()> {
        let mut rows = self.0.exec_iter(sql, Vec::from_iter(parameters.iter().map(bound)))?;
        let columns = rows.columns().as_ref().to_vec();
        let visited = rows.by_ref().try_for_each(|row| {
            let texts = row?
                .unwrap()
                .into_iter()
                .zip(&columns)
                .map(text_of)
                .collect::<Attempt<Vec<_>>>()?;
            visit(&Vec::from_iter(texts.iter().map(Option::as_deref)))
        });
        if visited.is_err() {
            // To drop it would read all the rest of a large table.
            std::mem::forget(rows);
        }
        visited
    }

    fn describe(&mut self, name: &TableName) -> Attempt<Option<RealTable>> {
        catalog::describe(self, name)
    }
}

/// A number is bound as one, since the server compares a text with a number as two doubles.
fn bound(&(text, kind): &Parameter<'_>) -> Value {
    let Some(text) = text else { return Value::NULL };
    let typed = match kind {
        ColumnType::Integer { .. } | ColumnType::BooleanOrInteger => {
            text.parse().map(Value::Int).or_else(|_| text.parse().map(Value::UInt)).ok()
        }
        ColumnType::Bytes => text::bytes_of(text).map(Value::Bytes),
        _ => None,
    };
    typed.unwrap_or_else(|| text.into())
}

/// A key must have the same text here as in the log.
fn text_of((value, column): (Value, &Column)) -> Attempt<Option<String>> {
    let mut out = String::new();
    let _ = match value {
        Value::NULL => return Ok(None),
        Value::Int(number) => write!(out, "{number}"),
        Value::UInt(number) => write!(out, "{number}"),
        Value::Float(number) => write!(out, "{number:?}"),
        Value::Double(number) => write!(out, "{number:?}"),
        Value::Date(year, month, day, hour, minute, second, micros) => {
            values::write_date([year.into(), month.into(), day.into()], &mut out);
            if column.column_type() != WireType::MYSQL_TYPE_DATE {
                out.push(' ');
                values::write_time(
                    [hour.into(), minute.into(), second.into(), micros.into()],
                    &mut out,
                );
            }
            Ok(())
        }
        Value::Time(is_negative, days, hour, minute, second, micros) => {
            out.extend(is_negative.then_some('-'));
            let hours = u64::from(days) * 24 + u64::from(hour);
            values::write_time([hours, minute.into(), second.into(), micros.into()], &mut out);
            Ok(())
        }
        Value::Bytes(bytes) => match column.column_type() {
            WireType::MYSQL_TYPE_BIT => write!(out, "{}", values::big_endian(&bytes)),
            WireType::MYSQL_TYPE_NEWDECIMAL => {
                values::write_decimal(&String::from_utf8_lossy(&bytes), &mut out);
                Ok(())
            }
            kind if kind != WireType::MYSQL_TYPE_JSON
                && column.character_set() == BINARY_CHARSET =>
            {
                text::write_bytes(&bytes, &mut out);
                Ok(())
            }
            _ => return String::from_utf8(bytes).map(Some).map_err(|_| Failure::protocol()),
        },
    };
    Ok(Some(out))
}
