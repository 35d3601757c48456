//! The slot that makes PostgreSQL keep its log for a job, and the publication that says of which tables.

use crate::database::capture::{Followed, Position, START_ANEW};
use crate::database::{Attempt, Dialect, Failure, RealTable, Session};

/// Before version 15 there is no `rowfilter`.
const PUBLISHED: &str = "
    SELECT c.oid, to_jsonb(t) ->> 'rowfilter'
    FROM pg_publication_tables t JOIN pg_namespace n ON nspname = schemaname
    JOIN pg_class c ON relnamespace = n.oid AND relname = tablename WHERE pubname = $1";

/// From `16/B374D848`.
pub fn position_of(text: &str) -> Attempt<Position> {
    let half = |digits| u64::from_str_radix(digits, 16).ok();
    let offset = text.split_once('/').and_then(|(high, low)| Some(half(high)? << 32 | half(low)?));
    offset.map(Position::in_only_file).ok_or_else(Failure::protocol)
}

/// Creates the publication if there is none, and adds the tables that it lacks.
pub fn publish(session: &mut dyn Session, publication: &str, tables: &[Followed]) -> Attempt<()> {
    let [level] = session.row("SELECT current_setting('wal_level')", &[])?;
    if level != "logical" {
        return Err(Failure::fatal(format!(
            "its `wal_level` is `{level}`; run `ALTER SYSTEM SET wal_level = logical`, and restart it"
        )));
    }
    let name = Dialect::Postgres.quote(publication);
    let has_all = "SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate AND NOT pubviaroot \
                   FROM pg_publication WHERE pubname = $1";
    let existing = session.rows::<1>(has_all, &[publication])?.pop();
    if existing.as_ref().is_some_and(|[has_all]| has_all != "t") {
        return Err(Failure::fatal(format!(
            "its publication leaves out some changes; run `ALTER PUBLICATION {name} SET \
             (publish = 'insert, update, delete, truncate', publish_via_partition_root = false)`"
        )));
    }
    let published: Vec<[String; 2]> = session.rows(PUBLISHED, &[publication])?;
    let mut missing = Vec::new();
    for table in tables {
        let real = &table.real;
        let own = published
            .iter()
            .filter(|[oid, _]| real.parts.iter().any(|part| oid.parse() == Ok(part.oid)));
        if own.clone().any(|[_, filter]| !filter.is_empty()) {
            let cause = format!(
                "the publication {name} has only some rows of {}; take its `WHERE` away",
                real.quoted
            );
            return Err(Failure::fatal(cause));
        } else if own.count() == real.parts.len() {
            continue;
        } else if table.has_been_followed() {
            return Err(Failure::fatal(format!(
                "{} has been taken out of the publication {name}, so changes may be lost; {START_ANEW}",
                real.quoted
            )));
        }
        missing.extend((!missing.contains(&real.quoted)).then(|| real.quoted.clone()));
    }
    let sql = match (existing, missing.join(", ")) {
        (Some(_), _) if missing.is_empty() => return Ok(()),
        (Some(_), list) => format!("ALTER PUBLICATION {name} ADD TABLE {list}"),
        (None, _) if missing.is_empty() => format!("CREATE PUBLICATION {name}"),
        (None, list) => format!("CREATE PUBLICATION {name} FOR TABLE {list}"),
    };
    let cure = format!("have the owner of the tables run `{sql}`");
    session.run(&sql).map_err(|failure| failure.explained("publish the tables", &cure))
}

/// The ids of the catalog's rows that put the table into the publication. One that is added again has another.
pub fn entries(session: &mut dyn Session, publication: &str, table: &RealTable) -> Attempt<String> {
    const OF_TABLES: &str = "
        SELECT concat_ws(' ', p.oid, p.xmin, array(
                   SELECT oid FROM pg_publication_rel WHERE prpubid = p.oid
                   AND (prrelid = ANY($2::oid[]) OR prrelid IN (SELECT pg_partition_ancestors(to_regclass($3)))) ORDER BY oid)),
               to_regclass('pg_catalog.pg_publication_namespace') IS NOT NULL
        FROM pg_publication p WHERE pubname = $1";
    const OF_SCHEMA: &str = "
        SELECT e.oid FROM pg_publication_namespace e JOIN pg_publication p ON p.oid = pnpubid
        JOIN pg_namespace n ON n.oid = pnnspid WHERE pubname = $1 AND nspname = $2";
    let parts = Vec::from_iter(table.parts.iter().map(|part| part.oid.to_string())).join(",");
    let found = session.rows(OF_TABLES, &[publication, &format!("{{{parts}}}"), &table.quoted])?;
    let Some([mut entries, can_have_schemas]) = found.into_iter().next() else {
        return Ok(String::new());
    };
    if can_have_schemas == "t" {
        entries.extend(
            session.rows::<1>(OF_SCHEMA, &[publication, &table.schema])?.into_iter().flatten(),
        );
    }
    Ok(entries)
}

/// Only a new slot starts at a position before which each transaction is visible, so an old one is replaced.
pub fn create(session: &mut dyn Session, slot: &str) -> Attempt<Position> {
    let cure = "the user needs `ALTER ROLE … REPLICATION`, the server a free slot, and each job a 'slot.name' of its own";
    let explained =
        |failure: Failure| failure.explained(&format!("create the slot `{slot}`"), cure);
    remove(session, slot).map_err(explained)?;
    let created =
        session.row("SELECT lsn FROM pg_create_logical_replication_slot($1, 'pgoutput')", &[slot]);
    created.map_err(explained).and_then(|[position]| position_of(&position))
}

pub fn remove(session: &mut dyn Session, slot: &str) -> Attempt<()> {
    let sql = "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots \
               WHERE slot_name = $1 AND database = current_database()";
    session.rows::<1>(sql, &[slot]).map(drop)
}

/// Fails unless the slot still has all changes after the position.
pub fn check(session: &mut dyn Session, slot: &str, position: Position) -> Attempt<()> {
    let sql = "SELECT confirmed_flush_lsn, wal_status FROM pg_replication_slots \
               WHERE slot_name = $1 AND database = current_database()";
    let problem = match session.rows(sql, &[slot])?.pop() {
        None => "is gone",
        Some([_, status]) if status == "lost" => {
            "has lost its log, which has outgrown `max_slot_wal_keep_size`"
        }
        Some([confirmed, _]) if confirmed.is_empty() || position_of(&confirmed)? > position => {
            "has gone on past this job's position, as it has if another job uses it or this one has gone back"
        }
        Some(_) => return Ok(()),
    };
    Err(Failure::fatal(format!("the slot `{slot}` {problem}, so changes are lost; {START_ANEW}")))
}
