//! The connectors for databases, against real servers. `tests/run --servers` starts those, and runs these tests.

mod capture;
mod job;
mod kills;
mod only_mysql;
mod only_postgres;
mod reading;
#[path = "../../../examples/revenue_by_region/revenue.rs"]
mod revenue;
mod server;
mod transactions;
mod types;
mod writing;

/// Makes a test of each function for each of these kinds of server.
macro_rules! on {
    ($kinds:tt: $($test:ident),* $(,)?) => {$(
        mod $test {
            crate::on!(@each $test $kinds);
        }
    )*};
    (@each $test:ident [$($name:ident = $kind:ident),*]) => {$(
        #[test]
        #[ignore = "it needs a server"]
        fn $name() {
            super::$test(crate::server::Kind::$kind);
        }
    )*};
}

macro_rules! on_each_server {
    ($($test:ident),* $(,)?) => {
        crate::on!([on_postgres = Postgres, on_mariadb = MariaDb, on_mysql = MySql]: $($test),*);
    };
}

/// Evaluates `$body` with `$cdc` as the function from a table's name to its builder, whose type depends on the server.
macro_rules! with_cdc {
    ($db:expr, |$cdc:ident| $body:expr) => {
        if $db.is_postgres() {
            let $cdc =
                |table: &str| typed_table::connector::PostgresCdc::new($db.url(), table, &$db.name);
            $body
        } else {
            let $cdc = |table: &str| typed_table::connector::MySqlCdc::new($db.url(), table);
            $body
        }
    };
}

use {on, on_each_server, with_cdc};
