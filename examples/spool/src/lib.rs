//! A connector, [`Spool`], and a binary format, [`Packed`], that `CREATE TABLE` can name.
//!
//! ```
//! use spool::{Packed, Spool};
//! use typed_table::prelude::*;
//!
//! let directory = tempfile::tempdir()?;
//! let query = sql!(
//!     "CREATE TABLE queue (n INT) WITH ('connector' = 'spool', 'path' = :path, 'format' = 'packed');
//!      INSERT INTO queue VALUES (1), (2);",
//!     path: &std::path::Path = directory.path(),
//!     use Spool,
//!     use Packed,
//!     from queue,
//! );
//! assert_eq!(query.collect_blocking()?.len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod connector;
mod format;

pub use connector::Spool;
pub use format::Packed;
