//! State that outgrows its memory: on disk, and under the limit of the memory backend.

#[cfg(feature = "disk")]
mod disk;
mod hot_keys;
mod limit;
