//! The moments at which a result holds no half of an update.

use table_core::ChangeKind;

/// What has been sent into a graph.
#[derive(Debug, Clone, Copy)]
pub enum Cause {
    Row {
        input: usize,
        kind: ChangeKind,
    },
    End {
        input: usize,
    },
    /// A watermark or a tick.
    Time,
}

/// The inputs whose last change was a `-U`.
#[derive(Default)]
pub(crate) struct OpenUpdates(Vec<usize>);

impl OpenUpdates {
    /// Returns whether every update is now whole.
    #[inline]
    pub fn note(&mut self, cause: Cause) -> bool {
        if let Cause::Row { input, .. } | Cause::End { input } = cause {
            self.0.retain(|open| *open != input);
        }
        if let Cause::Row { input, kind: ChangeKind::UpdateBefore } = cause {
            self.0.push(input);
        }
        self.0.is_empty()
    }

    pub fn are_whole(&self) -> bool {
        self.0.is_empty()
    }
}
