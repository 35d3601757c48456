//! The functions that tell the time. All are conversions of one kernel's result.

use table_core::TypeKind;

use super::parts::extract;
use crate::expr::{Argument, Expr, Kernel, Label};
use crate::function::Context;
use crate::function::cast::cast;
use crate::function::signature::Entry;

const INSTANT: TypeKind = TypeKind::TimestampLtz(3);

pub(super) fn entries() -> Vec<Entry> {
    let now_as = |usage, summary, kind: TypeKind| {
        Entry::new(usage, summary, &[], move |call| cast(now(), &kind, call.context))
    };
    vec![
        now_as("CURRENT_TIMESTAMP", "the instant at which the row is processed", INSTANT)
            .also_named(&["NOW", "CURRENT_ROW_TIMESTAMP"]),
        Entry::new("PROCTIME()", "the same, as a time attribute", &[], |_| Ok(processing_time())),
        now_as("LOCALTIMESTAMP", "the date and time in the session's zone", TypeKind::Timestamp(3)),
        now_as("CURRENT_DATE", "the date in the session's zone", TypeKind::Date),
        now_as("CURRENT_TIME", "the time of day in the session's zone", TypeKind::Time(0))
            .also_named(&["LOCALTIME"]),
        Entry::new("UNIX_TIMESTAMP()", "the seconds since 1970", &[], |call| {
            extract("EPOCH", call.context.span, now(), Context { zone: "UTC", ..call.context })
        }),
    ]
}

pub fn processing_time() -> Expr {
    read_clock("PROCTIME")
}

fn now() -> Expr {
    read_clock("NOW")
}

fn read_clock(name: &str) -> Expr {
    let kernel = Kernel::method("instant").volatile();
    kernel.labelled(Label::Function(name.to_owned())).call([Argument::now()], INSTANT)
}
