//! What a job is told when it resumes from a checkpoint.

/// What the user allows a job that resumes.
#[derive(Debug, Clone, Default)]
pub struct Recovery {
    /// The ids of state that may be left behind.
    dropped: Vec<String>,
    /// The time to which saved watermarks go back, in milliseconds since 1970.
    pub watermark_reset: Option<i64>,
    /// For a query that another reads or that is one of a set, the name that it has there.
    pub(crate) query: Option<&'static str>,
    /// Whether state that does not fit is rebuilt from the inputs.
    pub(crate) replays: bool,
    /// For a query that another reads, whether that one has still to finish.
    pub(crate) is_outer_job_running: bool,
}

impl Recovery {
    /// What is left to do for a checkpoint that was taken with this reset in place. A reset happens
    /// once, or each restart would open windows again that have closed since.
    pub(crate) fn after_reset(&self, done: Option<i64>) -> Self {
        let watermark_reset = self.watermark_reset.filter(|time| Some(*time) != done);
        Self { watermark_reset, ..self.clone() }
    }

    /// For a query that the job reads.
    pub(crate) fn within(&self, has_job_finished: bool) -> Self {
        Self { is_outer_job_running: !has_job_finished, ..self.clone() }
    }

    pub(crate) fn for_input(&self, table: &'static str) -> Self {
        Self { query: Some(table), ..self.clone() }
    }

    /// The name of an output in a warning. A result has that of its query, if that has one.
    pub(crate) fn name_of<'a>(&self, table: &'a str) -> &'a str {
        self.query.filter(|_| table.is_empty()).unwrap_or(table)
    }

    pub(crate) fn allow_drop(&mut self, ids: &str) {
        self.dropped.extend(ids.split([',', ';']).map(|id| id.trim().to_owned()));
    }

    pub(crate) fn may_drop(&self, id: &str) -> bool {
        self.dropped.iter().any(|own| own == id)
    }
}
