//! What a job is told when it resumes from a checkpoint.

use super::{Format, Outline};

/// What the user allows a job that resumes.
#[derive(Debug, Clone, Default)]
pub struct Recovery {
    /// The ids of state that may be left behind.
    dropped: Vec<String>,
}

/// The saved position of one source.
#[derive(Clone, Copy)]
pub struct Saved<'a> {
    pub bytes: &'a [u8],
    /// That of the checkpoint which holds the bytes.
    pub format: Format,
    pub recovery: &'a Recovery,
}

impl Recovery {
    /// Adds what the job's `SET` statements allow.
    pub(crate) fn with_settings(mut self, outline: &Outline) -> Self {
        self.dropped.extend(outline.dropped.split([',', ';']).map(|id| id.trim().to_owned()));
        self
    }

    pub(super) fn allow_drop(&mut self, id: String) {
        self.dropped.push(id);
    }

    pub(super) fn may_drop(&self, id: &str) -> bool {
        self.dropped.iter().any(|own| own == id)
    }
}
