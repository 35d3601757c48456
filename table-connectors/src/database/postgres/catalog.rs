//! A table, as PostgreSQL's catalog has it.

use crate::database::table::RealPart;
use crate::database::{Attempt, ColumnType, Dialect, RealColumn, RealTable, Session, TableName};

/// SQL folds a name without quotes, so `Orders` finds `orders` too.
const TABLE: &str = "
    SELECT c.oid, n.nspname, c.relname, c.relkind
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.oid = coalesce(to_regclass($1), to_regclass(lower($1))) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')";

/// It goes down through domains and arrays, and the last row of a column has the type that is left.
const COLUMNS: &str = "
    WITH RECURSIVE types(number, depth, id, modifier, is_array) AS (
        SELECT attnum, 0, atttypid, atttypmod, false FROM pg_attribute
        WHERE attrelid = $1::oid AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT number, depth + 1, CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END,
               greatest(modifier, t.typtypmod), is_array OR t.typtype <> 'd'
        FROM types JOIN pg_type t ON t.oid = id WHERE t.typtype = 'd' OR t.typcategory = 'A')
    SELECT DISTINCT ON (number) attname, format_type(atttypid, atttypmod),
           concat_ws(' ', attnum, a.xmin, (SELECT array_agg(enumlabel ORDER BY oid) FROM pg_enum WHERE enumtypid = t.oid)),
           CASE typtype WHEN 'e' THEN 'enum' ELSE typname END, modifier,
           is_array, attnotnull AND NOT atthasdef AND attidentity = '', attgenerated <> ''
    FROM types JOIN pg_type t ON t.oid = id JOIN pg_attribute a ON attrelid = $1::oid AND attnum = number
    ORDER BY number, depth DESC";

/// The first is the one by which the log names a row. An index may include more columns than its key.
const KEYS: &str = "
    SELECT indexrelid, attname, indisreplident OR indisprimary
    FROM pg_index, unnest(indkey) WITH ORDINALITY AS k(number, place), pg_attribute
    WHERE indrelid = $1::oid AND indisunique AND indimmediate AND indisvalid AND indpred IS NULL AND indexprs IS NULL
      AND place <= indnkeyatts AND attrelid = indrelid AND attnum = number
    ORDER BY indisreplident DESC, indisprimary DESC, indexrelid, place";

/// It takes no locks, as `pg_partition_tree` would. A partition that is attached again has a new row in `pg_inherits`,
/// and one that is logged again a new file.
const PARTS: &str = "
    WITH RECURSIVE tree(id, links) AS (
        SELECT $1::oid, '' UNION SELECT inhrelid, links || i.xmin || ' ' FROM pg_inherits i JOIN tree ON inhparent = id)
    SELECT id, nspname, relname, relreplident, relkind = 'r' AND relpersistence = 'p',
           CASE WHEN links <> '' THEN links || relfilenode END
    FROM tree JOIN pg_class c ON c.oid = id JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'f') ORDER BY id";

fn qualified(schema: &str, table: &str) -> String {
    format!("{}.{}", Dialect::Postgres.quote(schema), Dialect::Postgres.quote(table))
}

pub fn describe(session: &mut dyn Session, name: &TableName) -> Attempt<Option<RealTable>> {
    let wanted = match &name.schema {
        Some(schema) => qualified(schema, &name.table),
        None => Dialect::Postgres.quote(&name.table),
    };
    let Some([oid, schema, name, kind]) = session.rows(TABLE, &[&wanted])?.pop() else {
        return Ok(None);
    };
    let columns = session.rows(COLUMNS, &[&oid])?.into_iter().map(column).collect();
    let mut table = RealTable {
        quoted: qualified(&schema, &name),
        schema,
        name,
        columns,
        ..RealTable::default()
    };

    let keys = session.rows(KEYS, &[&oid])?;
    if keys.first().is_none_or(|[_, _, is_primary]| is_primary != "t") {
        table.keys.push(Vec::new());
    }
    for index in keys.chunk_by(|first, second| first[0] == second[0]) {
        let key = index.iter().filter_map(|[_, name, _]| table.find(name)).collect();
        table.keys.push(key);
    }

    for [oid, schema, name, identity, is_logged, version] in session.rows(PARTS, &[&oid])? {
        let quoted = qualified(&schema, &name);
        if identity == "n" {
            let cure = format!("ALTER TABLE {quoted} REPLICA IDENTITY DEFAULT");
            table
                .log_obstacles
                .push(format!("the log does not say which row has changed; run `{cure}`"));
        } else if is_logged != "t" {
            table.log_obstacles.push(format!(
                "{quoted} is foreign or unlogged, so the log does not have its changes"
            ));
        }
        table.parts.push(RealPart { oid: oid.parse().unwrap_or(0), version, quoted });
    }
    match kind.as_str() {
        "v" | "m" => table.log_obstacles.push("it is a view, which has no log".to_owned()),
        "r" if table.parts.len() > 1 => {
            table
                .log_obstacles
                .push("other tables inherit from it; follow each of them by itself".to_owned());
        }
        _ => {}
    }
    Ok(Some(table))
}

fn column(
    [name, definition, variant, base, modifier, is_array, is_required, is_generated]: [String; 8],
) -> RealColumn {
    let element = column_type(&base, modifier.parse().unwrap_or(-1));
    RealColumn {
        log_obstacle: (is_generated == "t").then(|| {
            format!("`{name}` is generated, so the log does not have it; compute it in the query")
        }),
        write_obstacle: None,
        name,
        definition,
        variant,
        kind: if is_array == "t" { ColumnType::Array(element.into()) } else { element },
        is_required: is_required == "t",
    }
}

fn column_type(name: &str, modifier: i32) -> ColumnType {
    let digits = u8::try_from(modifier).unwrap_or(6);
    match name {
        "bool" => ColumnType::Boolean,
        "int2" => ColumnType::Integer { bits: 16, is_signed: true },
        "int4" => ColumnType::Integer { bits: 32, is_signed: true },
        "int8" => ColumnType::Integer { bits: 64, is_signed: true },
        "oid" => ColumnType::Integer { bits: 32, is_signed: false },
        // After four for a header, the upper half is the precision, and the lowest 11 bits are the signed scale.
        "numeric" => ColumnType::Decimal(
            (modifier >= 4).then(|| ((modifier - 4) >> 16, (modifier - 4) << 21 >> 21)),
        ),
        "float4" => ColumnType::Float,
        "float8" => ColumnType::Double,
        "bytea" => ColumnType::Bytes,
        "enum" => ColumnType::Label,
        "date" => ColumnType::Date,
        "time" => ColumnType::Time(digits),
        "timestamp" => ColumnType::Timestamp(digits),
        "timestamptz" => ColumnType::Instant(digits),
        // Its arrays have another separator.
        "box" => ColumnType::Unsupported,
        // Each other type has a text that the server reads back as the same value.
        _ => ColumnType::Text,
    }
}
