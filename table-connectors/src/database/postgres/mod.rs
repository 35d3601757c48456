//! PostgreSQL. One kind of connection serves queries, `COPY` and replication, and needs no async runtime.

mod catalog;
mod log;
mod pgoutput;
mod slot;
mod stream;
mod wire;

pub use log::WriteAheadLog;
use postgres_protocol::IsNull;
use postgres_protocol::message::frontend;
use wire::{Connection, Fields, Purpose};

use super::{Attempt, Failure, Parameter, RealTable, RowVisitor, Server, Session, TableName};

const COPY_BYTES: usize = 64 << 10;

pub struct PostgresSession {
    connection: Connection,
    /// The SQL of the statement without a name, which need not be parsed again.
    prepared: String,
}

pub fn connect(server: &Server) -> Attempt<PostgresSession> {
    Ok(PostgresSession {
        connection: Connection::open(server, Purpose::Queries)?,
        prepared: String::new(),
    })
}

impl Session for PostgresSession {
    fn run(&mut self, sql: &str) -> Attempt<()> {
        self.prepared.clear();
        self.connection.run(sql)
    }

    fn query(
        &mut self,
        sql: &str,
        parameters: &[Parameter<'_>],
        visit: &mut RowVisitor<'_>,
    ) -> Attempt<()> {
        let out = &mut self.connection.out;
        if std::mem::take(&mut self.prepared) != sql {
            frontend::parse("", sql, [], out).map_err(unsendable)?;
        }
        let write = |(text, _): &Parameter<'_>, out: &mut bytes::BytesMut| {
            out.extend_from_slice(text.unwrap_or_default().as_bytes());
            Ok(if text.is_some() { IsNull::No } else { IsNull::Yes })
        };
        frontend::bind("", "", [], parameters, write, [], out)
            .map_err(|_| Failure::fatal("a value is too large"))?;
        frontend::execute("", 0, out)?;
        frontend::sync(out);
        self.connection.finish(&mut |row| {
            let mut fields = Fields(row);
            let cells =
                (0..fields.u16()?).map(|_| fields.counted_text()).collect::<Attempt<Vec<_>>>()?;
            visit(&cells)
        })?;
        sql.clone_into(&mut self.prepared);
        Ok(())
    }

    fn describe(&mut self, name: &TableName) -> Attempt<Option<RealTable>> {
        catalog::describe(self, name)
    }

    fn copy(&mut self, target: &str, lines: &str) -> Option<Attempt<()>> {
        self.prepared.clear();
        let connection = &mut self.connection;
        // After an error, the server passes over the rest of the data.
        let mut copy = || {
            frontend::query(&format!("COPY {target} FROM STDIN"), &mut connection.out)
                .map_err(unsendable)?;
            for piece in lines.as_bytes().chunks(COPY_BYTES) {
                frontend::CopyData::new(piece)?.write(&mut connection.out);
                connection.send()?;
            }
            frontend::copy_done(&mut connection.out);
            connection.finish(&mut |_| Ok(()))
        };
        Some(copy())
    }
}

/// A name has a NUL in it.
fn unsendable(error: std::io::Error) -> Failure {
    Failure::fatal(error.to_string())
}
