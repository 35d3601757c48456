//! The Rust tables, parameters and functions that every input can use. `seeds/` shows how.

use std::sync::LazyLock;

use table_core::{DataType, Field, TypeKind};
use table_planner::bindings::{
    Abilities, Bindings, FunctionKind, Parameter, Rowtime, RustColumn, RustFunction, RustTable,
    RustValue, Wanted,
};

use crate::input::Input;

const INT: DataType = TypeKind::Int.not_null();
const BIGINT: DataType = TypeKind::BigInt.not_null();
const STRING: DataType = TypeKind::STRING.not_null();
const MONEY: DataType = TypeKind::Decimal { precision: 10, scale: 2 }.not_null();
const TIMESTAMP: DataType = TypeKind::Timestamp(3).not_null();

pub fn bindings(input: &Input) -> &'static Bindings {
    static ALL: LazyLock<[[Bindings; 2]; 2]> = LazyLock::new(|| {
        [false, true].map(|is_batch| {
            [Wanted::Either, Wanted::Struct(total().into())].map(|wanted| Bindings {
                tables: tables(),
                parameters: parameters(),
                functions: functions(),
                wanted,
                is_batch,
                option_values: vec!["path".into()],
                registry: table_connectors::registry(),
                ..Bindings::default()
            })
        })
    });
    &ALL[usize::from(input.is_batch)][usize::from(input.wants_struct)]
}

fn total() -> RustTable {
    table("Total", [("name", TypeKind::STRING.nullable()), ("total", TypeKind::Double.nullable())])
}

fn tables() -> Vec<RustTable> {
    let purchases = [
        ("at", TIMESTAMP),
        ("id", INT),
        ("name", STRING),
        ("price", MONEY),
        ("coupon", TypeKind::STRING.nullable()),
        ("tags", TypeKind::Array(STRING.into()).not_null()),
        ("counts", TypeKind::Map(STRING.into(), INT.into()).nullable()),
        ("place", place()),
    ];
    let rates = [("at", TIMESTAMP), ("name", STRING), ("rate", TypeKind::Double.not_null())];
    let products = [("id", INT), ("name", STRING), ("since", TypeKind::Date.nullable())];
    let rowtime = Some(Rowtime { column: 0, delay_millis: 5000 });
    vec![
        RustTable { rowtime, proctime: Some("pt".into()), ..table("purchases", purchases) },
        RustTable { rowtime, primary_key: vec![1], is_changelog: true, ..table("rates", rates) },
        RustTable { primary_key: vec![0], ..table("products", products) },
        RustTable {
            rowtime,
            is_positional: true,
            has_own_watermarks: true,
            ..table("pairs", [("f0", TypeKind::TimestampLtz(9).not_null()), ("f1", BIGINT)])
        },
    ]
}

fn parameters() -> Vec<Parameter> {
    let ids = TypeKind::Array(INT.into()).not_null();
    [("count", BIGINT), ("word", TypeKind::STRING.nullable()), ("since", TIMESTAMP), ("ids", ids)]
        .map(|(name, data_type)| Parameter { name: name.into(), data_type, variants: Default::default() })
        .into()
}

fn functions() -> Vec<RustFunction> {
    let function = |name: &str, parameter, result, kind| RustFunction {
        name: name.into(),
        parameters: vec![column("value", parameter)],
        result,
        result_variants: Default::default(),
        kind,
        is_volatile: name == "roll",
    };
    let aggregate = |able| FunctionKind::Aggregate(Abilities { retracts: able, merges: able });
    vec![
        function("net", MONEY, MONEY, FunctionKind::Scalar),
        function("roll", TypeKind::Int.nullable(), INT, FunctionKind::Scalar),
        function("words", STRING, STRING, FunctionKind::Table),
        function("places", STRING, place(), FunctionKind::Table),
        function("spread", BIGINT, TypeKind::BigInt.nullable(), aggregate(true)),
        function("longest", STRING, STRING, aggregate(false)),
    ]
}

fn place() -> DataType {
    let field = |name: &str, data_type| Field::new(name, data_type);
    TypeKind::Row(vec![field("city", STRING), field("zip", TypeKind::Int.nullable())]).not_null()
}

fn table<const N: usize>(name: &str, columns: [(&str, DataType); N]) -> RustTable {
    let columns = columns.map(|(name, data_type)| column(name, data_type)).into();
    RustTable { name: name.into(), columns, ..RustTable::default() }
}

fn column(name: &str, data_type: DataType) -> RustColumn {
    let value = RustValue {
        rust_type: "T".into(),
        takes_any_scale: data_type.kind.is_decimal(),
        is_count: data_type.kind == TypeKind::Date,
        variants: Default::default(),
        data_type,
    };
    RustColumn { name: name.into(), value }
}
