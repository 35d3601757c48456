//! All that generated code uses. It is no part of the public API, and changes without notice.

pub use std::fmt;
// The user's crate may have other things under these names.
pub use std::prelude::rust_2024::*;
pub use std::primitive::*;
pub use std::sync::LazyLock;
pub use std::task::{Context, Poll};

pub use table_connectors as connector;
pub use table_core::connector::datagen::with_at_most;
pub use table_core::connector::spelling::with_local_zone;
pub use table_core::connector::{Kind as OptionKind, Options};
pub use table_core::table::*;
pub use table_core::temporal::Zone;
pub use table_core::{Bridge, BridgeError, from_sql_via, to_sql_via};
pub use table_core::{
    Change, ChangeKind, Column, Event, Field, FromSql, Lend, PrintRow, Ref, Schema, ToSql,
    TypeKind, Value,
};
pub use table_macros::{
    begin_query, finish_aggregate, finish_function, finish_query, finish_sql_type, finish_table,
};
pub use table_runtime::checkpoint::{
    Outline, Part, Role as PartRole, Staging, Stateful, fingerprint_of, migration,
};
pub use table_runtime::driver::{Input, LookupInput, Manual};
pub use table_runtime::flow::{BinaryOperator, Message, Operator, Receiver, Signal, Watermark};
pub use table_runtime::graph::Sink as GraphSink;
pub use table_runtime::graph::{Flush, Graph, LookupPort, OutletPort, Port, RustPort, flush_all};
pub use table_runtime::input::{
    At, AtOrDefault, Ends, IntoSource, OrWhole, QueryOf, Values, bind, bind_bounded, bind_query,
    parameter,
};
pub use table_runtime::kernel::*;
pub use table_runtime::late::Lateness;
pub use table_runtime::lookup::{AnswersAtOnce, IntoLookup, bind_lookup};
pub use table_runtime::monitor::Gauge;
pub use table_runtime::named::{Inlet, NamedQuery, Takes};
pub use table_runtime::operator::Report;
pub use table_runtime::option_value::Given;
pub use table_runtime::outlet::{Connected, Outbox, bind_sink, callback};
pub use table_runtime::output::Output as JobOutput;
#[cfg(feature = "parallel")]
pub use table_runtime::parallel;
pub use table_runtime::plan::{AppendOnly, Bound, HasKey};
pub use table_runtime::shape::{Always, Generated, OnlyLent, Shape};
pub use table_runtime::source::{JobStart, Scan};
pub use table_runtime::{
    BorrowedQuery, ByHand, LossKind, Program, Query, Result, Summary, aggregate, edit, failed,
    operator, order, over, state, time,
};

pub use crate::value::*;

#[cfg(feature = "serde")]
pub use serde_core::{Serialize, Serializer};

/// A generated row is serialized as the dynamic row with its columns, whose type has their names.
#[cfg(feature = "serde")]
pub fn serialize_row<G: Graph, S: Serializer>(
    row: Ref<'_, G::Output>,
    out: S,
) -> Result<S::Ok, S::Error> {
    crate::Row::new::<G::Output>(G::schema(), row).serialize(out)
}
