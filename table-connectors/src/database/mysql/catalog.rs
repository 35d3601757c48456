//! A table, as MySQL's `information_schema` has it.

use super::values::Charset;
use crate::database::table::RealPart;
use crate::database::{Attempt, ColumnType, Dialect, RealColumn, RealTable, Session, TableName};

const TABLE: &str = "
    SELECT CONVERT(table_schema USING utf8mb4), CONVERT(table_name USING utf8mb4), CONVERT(table_type USING utf8mb4),
           CONVERT(engine USING utf8mb4), (SELECT transactions FROM information_schema.engines e WHERE e.engine = t.engine)
    FROM information_schema.tables t WHERE table_schema = COALESCE(NULLIF(?, ''), DATABASE()) AND table_name = ?";

const COLUMNS: &str = "
    SELECT CONVERT(column_name USING utf8mb4), CONVERT(column_type USING utf8mb4), CONVERT(character_set_name USING utf8mb4),
           is_nullable = 'NO' AND column_default IS NULL AND extra = ''
    FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position";

const KEYS: &str = "
    SELECT CONVERT(index_name USING utf8mb4), CONVERT(column_name USING utf8mb4) FROM information_schema.statistics
    WHERE table_schema = ? AND table_name = ? AND non_unique = 0
    ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index";

pub fn describe(session: &mut dyn Session, name: &TableName) -> Attempt<Option<RealTable>> {
    let wanted = [name.schema.as_deref().unwrap_or_default(), &name.table];
    let mut found: Vec<[String; 5]> = session.rows(TABLE, &wanted)?;
    found.sort_by_key(|[_, own, ..]| *own == name.table);
    let Some([schema, name, kind, engine, has_transactions]) = found.pop() else { return Ok(None) };
    let columns = session.rows(COLUMNS, &[&schema, &name])?.into_iter().map(column).collect();
    let keys: Vec<[String; 2]> = session.rows(KEYS, &[&schema, &name])?;
    let quoted = format!("{}.{}", Dialect::MySql.quote(&schema), Dialect::MySql.quote(&name));
    let mut table = RealTable { schema, name, quoted, columns, ..RealTable::default() };

    if keys.first().is_none_or(|[index, _]| index != "PRIMARY") {
        table.keys.push(Vec::new());
    }
    for index in keys.chunk_by(|first, second| first[0] == second[0]) {
        // A part that is an expression has no column.
        let key: Option<_> = index.iter().map(|[_, name]| table.find(name)).collect();
        table.keys.extend(key);
    }
    if kind == "VIEW" {
        table.log_obstacles.push("it is a view, which has no log".to_owned());
        return Ok(Some(table));
    } else if kind == "SYSTEM VERSIONED" {
        table.log_obstacles.push("it is system-versioned, which is not supported yet".to_owned());
    } else if has_transactions != "YES" {
        let obstacle = format!(
            "its engine {engine} has no transactions; run `ALTER TABLE {} ENGINE = InnoDB`",
            table.quoted
        );
        table.log_obstacles.push(obstacle.clone());
        table.write_obstacles.push(obstacle);
    }
    table.parts.push(RealPart { oid: 0, version: String::new(), quoted: table.quoted.clone() });
    Ok(Some(table))
}

fn column([name, definition, charset, is_required]: [String; 4]) -> RealColumn {
    let kind = column_type(&definition);
    let is_in_log = match split(&definition).0 {
        "inet4" | "inet6" => Err(definition.as_str()),
        _ if kind == ColumnType::Text && Charset::named(&charset).is_none() => {
            Err(charset.as_str())
        }
        _ => Ok(()),
    };
    // The catalog has a `?` for each character of four bytes, and the log has only a label's number.
    let has_lost_labels =
        kind == ColumnType::Label && charset == "utf8mb4" && definition.contains('?');
    let log_obstacle = match is_in_log {
        Err(what) => Some(format!("`{name}` is in {what}, which cannot be read from the log yet")),
        Ok(()) => has_lost_labels.then(|| {
            format!("`{name}` is {definition}, where a `?` may stand for an emoji or the like; make it a VARCHAR")
        }),
    };
    let rounds =
        matches!(kind, ColumnType::Float | ColumnType::Double) && !split(&definition).1.is_empty();
    let write_obstacle = rounds.then(|| format!("`{name}` is {definition} there, which rounds; make it a DECIMAL, or take its digits away"));
    RealColumn {
        name,
        definition,
        variant: charset,
        kind,
        is_required: is_required == "1",
        log_obstacle,
        write_obstacle,
    }
}

/// From `decimal(10,2) unsigned`, its name and what is between its parentheses.
pub fn split(definition: &str) -> (&str, &str) {
    let name = definition.split(['(', ' ']).next().unwrap_or_default();
    let within = definition.split_once('(').and_then(|(_, rest)| rest.rsplit_once(')'));
    (name, within.map_or("", |(within, _)| within))
}

pub fn column_type(definition: &str) -> ColumnType {
    let (name, within) = split(definition);
    let number = |at: usize| {
        within.split(',').nth(at).and_then(|digits| digits.parse::<u8>().ok()).unwrap_or(0)
    };
    let integer = |bits| ColumnType::Integer { bits, is_signed: !definition.contains("unsigned") };
    match name {
        "tinyint" | "bit" if within == "1" && !definition.contains("unsigned") => {
            ColumnType::BooleanOrInteger
        }
        "tinyint" => integer(8),
        "smallint" | "year" => integer(16),
        "mediumint" => integer(24),
        "int" => integer(32),
        "bigint" => integer(64),
        "bit" => ColumnType::Integer { bits: number(0).into(), is_signed: false },
        "decimal" => ColumnType::Decimal(Some((number(0).into(), number(1).into()))),
        "float" => ColumnType::Float,
        "double" => ColumnType::Double,
        "char" | "varchar" | "tinytext" | "text" | "mediumtext" | "longtext" | "json" | "uuid"
        | "inet4" | "inet6" => ColumnType::Text,
        "enum" | "set" => ColumnType::Label,
        "binary" | "varbinary" | "tinyblob" | "blob" | "mediumblob" | "longblob" => {
            ColumnType::Bytes
        }
        "date" => ColumnType::Date,
        "time" => ColumnType::Time(number(0)),
        "datetime" => ColumnType::Timestamp(number(0)),
        "timestamp" => ColumnType::Instant(number(0)),
        _ => ColumnType::Unsupported,
    }
}

/// From `enum('a','it''s')`.
pub fn labels(definition: &str) -> Vec<String> {
    let (mut letters, mut labels) = (split(definition).1.chars().peekable(), Vec::new());
    while letters.any(|letter| letter == '\'') {
        let label = std::iter::from_fn(|| match letters.next()? {
            '\'' => letters.next_if_eq(&'\''),
            '\\' => letters.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                '0' => '\0',
                other => other,
            }),
            letter => Some(letter),
        });
        labels.push(label.collect());
    }
    labels
}

/// The quoted name of a foreign key that changes rows, from the text of `SHOW CREATE TABLE`.
pub fn cascading_key(definition: &str) -> Option<&str> {
    definition.lines().find_map(|line| {
        let (name, rest) = line.strip_prefix("  CONSTRAINT ")?.split_once(" FOREIGN KEY (")?;
        let (_, actions) = rest.rsplit_once(')')?;
        (actions.contains(" CASCADE") || actions.contains(" SET ")).then_some(name)
    })
}
