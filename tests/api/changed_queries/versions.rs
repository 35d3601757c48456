//! Versions of a few queries over one table, and the consumers that keep their results.

use std::collections::BTreeMap;

use typed_table::prelude::*;
use typed_table::{Checkpoints, Error, Row};

use super::Feed;

#[derive(Table, Clone)]
pub struct Item {
    pub id: i32,
    pub k: i32,
    pub v: i32,
    /// It depends only on the id.
    pub region: String,
}

#[derive(Table)]
pub struct Wide {
    id: i64,
    k: i64,
    v: i64,
    region: String,
}

#[derive(Table)]
pub struct Optional {
    id: i32,
    k: Option<i32>,
    v: Option<i32>,
    region: String,
}

fn item(own: Item) -> Item {
    own
}

fn wide(Item { id, k, v, region }: Item) -> Wide {
    Wide { id: id.into(), k: k.into(), v: v.into(), region }
}

fn optional(Item { id, k, v, region }: Item) -> Optional {
    Optional { id, k: Some(k), v: Some(v), region }
}

/// The value of each column, by its name.
pub type Cells = BTreeMap<String, String>;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Consumer {
    View,
    /// It applies each change to a table that outlives the job, and fails on a retraction that finds no row.
    Changes,
}

pub struct Run<'a> {
    pub consumer: Consumer,
    pub checkpoints: Checkpoints,
    pub configure: Setup,
    pub table: &'a mut Vec<Cells>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Setup {
    pub workers: usize,
    pub is_on_disk: bool,
}

type Filter = fn(&Item) -> bool;

pub struct Version {
    pub name: &'static str,
    /// The version that it would be without its filter, and that filter.
    pub filter: Option<(&'static str, Filter)>,
    pub run: fn(&[Item], Run<'_>) -> Result<(), Error>,
}

fn cells(row: &Row) -> Cells {
    let names = row.schema().columns().iter().map(|column| column.name().to_owned());
    names.zip(row.values().iter().map(ToString::to_string)).collect()
}

fn run<P: Plan<Row = Row>>(feed: &Feed<Item>, query: Query<P>, run: Run<'_>) -> Result<(), Error> {
    let Run { consumer, checkpoints, configure, table } = run;
    let columns: Vec<_> =
        query.schema().columns().iter().map(|own| own.name().to_owned()).collect();
    let backends = crate::trials::backends(16 << 10);
    let backend = if configure.is_on_disk { backends.last() } else { backends.first() };
    let query = query.with_checkpoints(checkpoints).with_state_backend(backend.unwrap().clone());
    #[cfg(feature = "parallel")]
    let query = query.with_parallelism(configure.workers.max(1));
    feed.stops(query.handle());
    if consumer == Consumer::View {
        let (view, job) = query.materialize();
        job.run_blocking()?;
        *table = view.rows().iter().map(cells).collect();
        return Ok(());
    }
    // The user has dropped the columns that are gone.
    table.iter_mut().for_each(|row| row.retain(|name, _| columns.contains(name)));
    for change in futures::executor::block_on_stream(query.assume_stored().changelog()) {
        let Change { kind, row } = change?;
        let row = cells(&row);
        if kind.is_retraction() {
            let held =
                table.iter().position(|held| held.iter().all(|(name, own)| row[name] == *own));
            table.swap_remove(held.unwrap_or_else(|| panic!("{row:?} is not in {table:?}")));
        } else {
            table.push(row);
        }
    }
    Ok(())
}

macro_rules! versions {
    ($($name:ident $(= $plain:ident if $passes:expr)?, $map:ident $row:ident: $sql:literal;)*) => {
        pub const VERSIONS: &[Version] = &[$(Version {
            name: stringify!($name),
            filter: versions!(@filter $($plain, $passes)?),
            run: |rows, settings| {
                let feed = Feed::of(rows);
                run(&feed, sql!($sql, t: $row = feed.mapped($map)).dynamic(), settings)
            },
        }),*];
    };
    (@filter) => { None };
    (@filter $plain:ident, $passes:expr) => { Some((stringify!($plain), $passes)) };
}

versions! {
    sums, item Item: "SELECT k, SUM(v) AS a, MAX(v) AS b FROM t GROUP BY k";
    filtered = sums if |row| row.v > 0, item Item:
        "SELECT k, SUM(v) AS a, MAX(v) AS b FROM t WHERE v > 0 GROUP BY k";
    by_region = sums if |row| row.region != "r0", item Item:
        "SELECT k, SUM(v) AS a, MAX(v) AS b FROM t WHERE region <> 'r0' GROUP BY k";
    only_maximum, item Item: "SELECT k, MAX(v) AS b FROM t GROUP BY k";
    swapped, item Item: "SELECT k, MAX(v) AS a, SUM(v) AS b FROM t GROUP BY k";
    wider, wide Wide: "SELECT k, SUM(v) AS a, MAX(v) AS b FROM t GROUP BY k";
    nullable, optional Optional: "SELECT k, SUM(v) AS a, MAX(v) AS b FROM t GROUP BY k";
    scaled, item Item: "SELECT k, SUM(v) * 3 AS a, MAX(v) + 1 AS b FROM t GROUP BY k";
    having, item Item: "SELECT k, SUM(v) AS a, MAX(v) AS b FROM t GROUP BY k HAVING SUM(v) > 2";
    more_columns, item Item: "SELECT k, SUM(v) AS a, MAX(v) AS b, SUM(v) - MAX(v) AS c FROM t GROUP BY k";
    counted, item Item: "SELECT k, SUM(v) AS a, MAX(v) AS b, COUNT(*) AS n FROM t GROUP BY k";
    other_argument, item Item: "SELECT k, SUM(id) AS a, MAX(v) AS b FROM t GROUP BY k";
    other_key, item Item: "SELECT MOD(id, 3) AS k, SUM(v) AS a, MAX(v) AS b FROM t GROUP BY MOD(id, 3)";
    unique_sums, item Item:
        "SELECT k, SUM(v) AS a, MAX(v) AS b
         FROM (SELECT * FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY PROCTIME()) = 1) GROUP BY k";
    unique_by_region = unique_sums if |row| row.region != "r0", item Item:
        "SELECT k, SUM(v) AS a, MAX(v) AS b
         FROM (SELECT * FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY id ORDER BY PROCTIME()) = 1)
         WHERE region <> 'r0' GROUP BY k";
    keyless, item Item: "SELECT MAX(v) AS b FROM t GROUP BY k";
    keyless_halved, item Item: "SELECT MAX(v) / 2 AS b FROM t GROUP BY k";
    top, item Item:
        "SELECT k, v AS a, id AS b FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC, id) <= 2";
    top_scaled, wide Wide:
        "SELECT k, v * 2 AS a, id AS b FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC, id) <= 2";
    joined, item Item:
        "SELECT s.k, s.a, t.id AS b FROM (SELECT k, SUM(v) AS a FROM t GROUP BY k) AS s LEFT JOIN t ON s.k = t.v";
    joined_scaled, item Item:
        "SELECT s.k, s.a * 5 AS a, t.id AS b FROM (SELECT k, SUM(v) AS a FROM t GROUP BY k) AS s LEFT JOIN t ON s.k = t.v";
}

pub fn version(name: &str) -> &'static Version {
    VERSIONS.iter().find(|own| own.name == name).unwrap()
}
