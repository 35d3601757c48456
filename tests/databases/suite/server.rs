//! A database of a test's own, on one of the servers that `tests/servers` has started.

use std::path::PathBuf;
use std::process::Command;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use mysql::prelude::Queryable;
use typed_table::connector::{BoxError, Jdbc};

pub const PASSWORD: &str = "secret";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Postgres,
    MariaDb,
    MySql,
}

#[derive(Clone)]
pub struct Database {
    pub kind: Kind,
    pub name: String,
}

/// A test that restarts a server or changes its settings has it to itself.
static SERVERS: [RwLock<()>; 3] = [const { RwLock::new(()) }; 3];

pub fn directory() -> PathBuf {
    std::env::var_os("TEST_SERVERS").expect("`tests/run --servers` starts the servers").into()
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Postgres, Self::MariaDb, Self::MySql];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn port(self) -> u16 {
        std::fs::read_to_string(directory().join(self.name() + ".port"))
            .unwrap()
            .trim()
            .parse()
            .unwrap()
    }

    /// `action` is one of those of `tests/servers`.
    pub fn control(self, action: &str) {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../servers");
        assert!(Command::new(script).args([action, &self.name()]).status().unwrap().success());
    }

    pub fn database(self, sql: &str) -> (Database, RwLockReadGuard<'static, ()>) {
        let shared = SERVERS[self as usize].read().unwrap_or_else(PoisonError::into_inner);
        (self.create(sql), shared)
    }

    pub fn database_alone(self, sql: &str) -> (Database, RwLockWriteGuard<'static, ()>) {
        let alone = SERVERS[self as usize].write().unwrap_or_else(PoisonError::into_inner);
        (self.create(sql), alone)
    }

    fn create(self, sql: &str) -> Database {
        let name = format!("test_{:x}", fastrand::u64(..));
        let first = if self == Self::Postgres { "postgres" } else { "mysql" };
        Database { kind: self, name: first.to_owned() }.run(&format!("CREATE DATABASE {name}"));
        let database = Database { kind: self, name };
        database.run(sql);
        database
    }
}

impl Database {
    pub fn is_postgres(&self) -> bool {
        self.kind == Kind::Postgres
    }

    /// The one of the two that is for this server.
    pub fn either<T>(&self, postgres: T, mysql: T) -> T {
        if self.is_postgres() { postgres } else { mysql }
    }

    pub fn url(&self) -> String {
        self.url_as("admin", PASSWORD)
    }

    pub fn url_as(&self, user: &str, password: &str) -> String {
        format!(
            "{}://{user}:{password}@127.0.0.1:{}/{}",
            self.either("postgres", "mysql"),
            self.kind.port(),
            self.name
        )
    }

    pub fn jdbc(&self, table: &str) -> Jdbc {
        Jdbc::new(self.url(), table)
    }

    /// A client of another make than the one that is tested.
    pub fn connect(&self) -> Result<Client, BoxError> {
        Ok(match self.kind {
            Kind::Postgres => {
                Client::Postgres(postgres::Client::connect(&self.url(), postgres::NoTls)?.into())
            }
            _ => Client::MySql(mysql::Conn::new(&*format!("{}?prefer_socket=false", self.url()))?),
        })
    }

    #[track_caller]
    pub fn run(&self, sql: &str) {
        self.rows(sql);
    }

    #[track_caller]
    pub fn rows(&self, sql: &str) -> Vec<String> {
        self.connect().unwrap().rows(sql).unwrap_or_else(|error| panic!("{sql}: {error:?}"))
    }

    /// Inserts these columns for each `n` from 0 up to `count`, which is at most a million.
    pub fn fill(&self, table: &str, columns: &str, count: usize) {
        let digit = |place: u32| {
            let values =
                (0..10).map(|digit| format!("SELECT {} AS d", digit * 10_usize.pow(place)));
            format!("({}) p{place}", Vec::from_iter(values).join(" UNION ALL "))
        };
        let places = 0..=(count - 1).max(1).ilog10();
        let sum = Vec::from_iter(places.clone().map(|place| format!("p{place}.d"))).join(" + ");
        let numbers =
            format!("SELECT {sum} AS n FROM {}", Vec::from_iter(places.map(digit)).join(", "));
        self.run(&format!(
            "INSERT INTO {table} SELECT {columns} FROM ({numbers}) numbers WHERE n < {count}"
        ));
    }
}

pub enum Client {
    Postgres(Box<postgres::Client>),
    MySql(mysql::Conn),
}

impl Client {
    /// Runs statements, and gives their rows in order, each with `, ` between its values.
    pub fn rows(&mut self, sql: &str) -> Result<Vec<String>, BoxError> {
        let mut rows = Vec::new();
        match self {
            Self::Postgres(client) => {
                for message in client.simple_query(sql)? {
                    if let postgres::SimpleQueryMessage::Row(row) = message {
                        rows.push(
                            Vec::from_iter((0..row.len()).map(|at| row.get(at).unwrap_or("null")))
                                .join(", "),
                        );
                    }
                }
            }
            Self::MySql(connection) => {
                let mut results = connection.query_iter(sql)?;
                while let Some(result) = results.iter() {
                    for row in result {
                        let text = |value| {
                            mysql::from_value::<Option<String>>(value).unwrap_or("null".to_owned())
                        };
                        rows.push(Vec::from_iter(row?.unwrap().into_iter().map(text)).join(", "));
                    }
                }
            }
        }
        rows.sort();
        Ok(rows)
    }
}
