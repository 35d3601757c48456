//! The Rust tables, parameters and functions that each case can use.

use table_core::{DataType, TypeKind};
use table_planner::bindings::{
    Bindings, FunctionKind, Parameter, Rowtime, RustColumn, RustFunction, RustTable, RustValue,
};
use table_planner::syntax::parse_type;
use table_planner::types::{Enum, Variants};

const SALES: &str = "at: TIMESTAMP(9), id: INT, name: STRING, amount: BIGINT, note: STRING?, \
    tags: ARRAY<STRING NOT NULL>, counts: MAP<STRING NOT NULL,INT NOT NULL>, paid: TIMESTAMP(9), born: DATE, kind: Kind";

pub fn bindings(is_batch: bool) -> Bindings {
    let rowtime = Some(Rowtime { column: 0, delay_millis: 5000 });
    let prices = "at: TIMESTAMP(9), name: STRING, price: BIGINT";
    let tables = vec![
        RustTable { rowtime, proctime: Some("pt".into()), ..table("sales", SALES) },
        RustTable { rowtime, ..table("visits", "at: TIMESTAMP(9), name: STRING") },
        RustTable { rowtime, primary_key: vec![1], ..table("rates", prices) },
        RustTable { rowtime, primary_key: vec![1], is_changelog: true, ..table("prices", prices) },
        table("products", "id: INT, name: STRING"),
        table("totals", "name: STRING, total: BIGINT"),
        table("transfers", "payer: STRING, payee: STRING"),
        table("kinds", "kind: Kind"),
        RustTable {
            primary_key: vec![0],
            is_changelog: true,
            ..table("latest", "name: STRING, total: BIGINT")
        },
    ];
    let parameter = |RustColumn { name, value }| Parameter {
        name,
        data_type: value.data_type,
        variants: value.variants,
    };
    let function = |name: &str, parameters, result, kind| RustFunction {
        name: name.into(),
        parameters: columns(parameters),
        result: value(result).data_type,
        result_variants: value(result).variants,
        kind,
        is_volatile: name == "roll",
    };
    Bindings {
        tables,
        parameters: columns("minimum: BIGINT, word: STRING, wanted: Kind")
            .into_iter()
            .map(parameter)
            .collect(),
        functions: vec![
            function("words", "text: STRING", "STRING", FunctionKind::Table),
            function("roll", "sides: INT", "INT", FunctionKind::Scalar),
            function("opposite", "kind: Kind", "Kind", FunctionKind::Scalar),
        ],
        is_batch,
        option_values: vec!["word".into()],
        ..crate::bindings()
    }
}

fn table(name: &str, fields: &str) -> RustTable {
    RustTable { name: name.into(), columns: columns(fields), ..RustTable::default() }
}

fn columns(fields: &str) -> Vec<RustColumn> {
    let fields = fields.split(", ").map(|field| field.split_once(": ").unwrap());
    fields.map(|(name, written)| RustColumn { name: name.into(), value: value(written) }).collect()
}

/// A type of SQL, with `?` if it can be NULL, or the enum `Kind`.
fn value(written: &str) -> RustValue {
    let (data_type, variants): (DataType, _) = match written {
        "Kind" => {
            let texts = vec!["Paid".into(), "Refunded".into()];
            let known = Enum { name: written.into(), texts, is_renamed_by_serde: false };
            (TypeKind::STRING.not_null(), Variants::Enum(known))
        }
        _ => {
            let kind = parse_type(written.trim_end_matches('?')).unwrap().data_type.kind;
            (kind.nullable_if(written.ends_with('?')), Variants::Unknown)
        }
    };
    RustValue {
        data_type,
        rust_type: "T".into(),
        takes_any_scale: false,
        is_count: false,
        variants,
    }
}
