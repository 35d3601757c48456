//! The outline of a set, whose only parts are its members and shared inputs.

use std::collections::BTreeMap;
use std::sync::Mutex;

use table_core::fingerprint;

use crate::checkpoint::{Identity, Outline, PartKind, PartOutline, StateOutline};
use crate::flow::lock;

/// The name of each part, and whether it is a query.
type Parts = Vec<(&'static str, bool)>;

/// An outline is never freed, as those of the planner are not, so sets of the same parts share one.
pub fn of(parts: Parts) -> &'static Outline {
    static KNOWN: Mutex<BTreeMap<Parts, &'static Outline>> = Mutex::new(BTreeMap::new());
    lock(&KNOWN).entry(parts).or_insert_with_key(|parts| {
        let result = PartOutline {
            label: "",
            kind: PartKind::Hidden,
            inputs: &[],
            sink: None,
            state: None,
            key_mask: 0,
        };
        let parts = parts.iter().map(|&(name, is_query)| part(name, is_query)).chain([result]);
        Box::leak(Box::new(Outline { parts: parts.collect::<Vec<_>>().leak(), ..Outline::EMPTY }))
    })
}

/// A query is hidden, since it has figures of its own.
fn part(name: &str, is_query: bool) -> PartOutline {
    let (tag, title, kind) = if is_query {
        ("member", "Query", PartKind::Hidden)
    } else {
        ("shared", "Shared", PartKind::Source)
    };
    let identity = Identity {
        hashes: [fingerprint(format!("{tag} {name}").as_bytes()); 2],
        parameters: &[],
        branch: 0,
    };
    let state = Some(StateOutline {
        tag,
        identity,
        carried: &[],
        aggregates: &[],
        columns: &[],
        filters: &[],
    });
    PartOutline {
        label: format!("{title}({name})").leak(),
        kind,
        inputs: &[],
        sink: None,
        state,
        key_mask: 0,
    }
}
