//! The connectors and formats of typed-table, behind the runtime's source and sink contracts.
//!
//! Without the feature `runtime` this crate is only their descriptors, which is how the macros use it.
//!
//! This crate is no API, and changes in any release. Use `typed-table`, which has all that is promised.

#[cfg(feature = "runtime")]
pub mod builder;
mod capture_options;
#[cfg(feature = "runtime")]
pub mod codec;
pub mod connectors;
#[cfg(all(feature = "runtime", feature = "jdbc"))]
// What the two databases share has parts that only one of them uses.
#[cfg_attr(not(all(feature = "postgres", feature = "mysql")), allow(dead_code, unused_imports))]
mod database;
#[cfg(feature = "runtime")]
pub mod extension;
pub mod formats;
#[cfg(feature = "runtime")]
pub mod framing;
mod registry;
#[cfg(feature = "runtime")]
pub mod transport;

use table_core::connector::Registry;

/// The public items of each folder's `builder.rs`.
#[cfg(feature = "runtime")]
pub mod builders {
    pub use crate::connectors::builders::*;
    pub use crate::formats::builders::*;
}

/// The library's own connectors and formats.
pub fn registry() -> Registry {
    let features = connectors::FEATURES.iter().chain(formats::FEATURES);
    Registry {
        connectors: connectors::registered(),
        formats: formats::registered(),
        features: features.filter(|(_, is_on)| *is_on).map(|(name, _)| *name).collect(),
    }
}
