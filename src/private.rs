//! All that generated code uses. It is no part of the public API, and changes without notice.

pub use std::fmt;
pub use std::option::Option;
pub use std::string::String;
pub use std::task::{Context, Poll};
pub use std::vec::Vec;

pub use table_connectors as connector;
pub use table_core::connector::Options;
pub use table_core::table::*;
pub use table_core::temporal::Zone;
pub use table_core::{
    ChangeKind, Column, Field, FromSql, Lend, PrintRow, Ref, Schema, ToSql, TypeKind, Value,
};
pub use table_macros::{begin_query, finish_derive, finish_query};
pub use table_runtime::driver::{Input, Manual};
pub use table_runtime::flow::{Message, Operator, Receiver, Watermark};
pub use table_runtime::graph::{Flush, Graph, Port, flush_all};
pub use table_runtime::input::{At, Values, bind, parameter};
pub use table_runtime::kernel::*;
pub use table_runtime::operator::Report;
pub use table_runtime::plan::{Always, AppendOnly, Bound, Shape};
pub use table_runtime::source::Scan;
pub use table_runtime::{Program, Query, Result, Summary, aggregate, operator};

pub use crate::value::*;
