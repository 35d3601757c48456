//! A mistake in SQL text: its place, its cause and its cure.

use std::ops::Range;

use crate::syntax::Dialect;
use crate::text::{Spelled, Text, text};

/// A range of bytes in the SQL text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// One compile error. It is boxed so that a `Result` stays small on the recursive paths.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic(pub(crate) Box<Report>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Report {
    pub message: Text,
    pub span: Span,
    pub label: Option<Text>,
    pub related: Vec<(Span, Text)>,
    pub notes: Vec<Text>,
    helps: Vec<Text>,
    unknown: Option<Unknown>,
    /// Independent mistakes that were found along with this one.
    pub others: Vec<Diagnostic>,
}

/// A name that an expression reads, and that no scope has.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Unknown {
    Column(String),
    Table(String),
}

impl Report {
    pub fn helps(&self, dialect: Dialect) -> impl Iterator<Item = &str> {
        self.helps.iter().map(move |help| help.spelled(dialect)).filter(|help| !help.is_empty())
    }
}

/// No more are reported, since showing each one reads the whole text.
pub const MAX_ERRORS: usize = 20;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

impl Diagnostic {
    /// The message is worded as rustc's are: lower case, no full stop, code in backticks.
    pub fn new(span: Span, message: impl Into<Text>) -> Self {
        Self(Box::new(Report {
            message: message.into(),
            span,
            label: None,
            related: Vec::new(),
            notes: Vec::new(),
            helps: Vec::new(),
            unknown: None,
            others: Vec::new(),
        }))
    }

    /// For SQL that Flink runs and we do not. Never for SQL that Flink rejects.
    pub fn unsupported(span: Span, what: impl Into<Text>) -> Self {
        let what = what.into();
        Self::new(span, text!("{} is not supported yet", what))
    }

    pub(crate) fn unknown(span: Span, name: Unknown) -> Self {
        let mut error = match &name {
            Unknown::Column(name) => Self::new(span, format!("unknown column `{name}`")),
            Unknown::Table(name) => Self::new(span, format!("unknown table `{name}`")),
        };
        error.0.unknown = Some(name);
        error
    }

    pub(crate) fn unknown_name(&self) -> Option<&Unknown> {
        self.0.unknown.as_ref()
    }

    /// A few words beside the underline.
    pub fn label(mut self, label: impl Into<Text>) -> Self {
        self.0.label = Some(label.into());
        self
    }

    /// A second place that has a part in the mistake.
    pub fn related(mut self, span: Span, label: impl Into<Text>) -> Self {
        self.0.related.push((span, label.into()));
        self
    }

    /// A fact that explains the mistake.
    pub fn note(mut self, note: impl Into<Text>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// What to write instead.
    pub fn help(mut self, help: impl Into<Text>) -> Self {
        self.0.helps.push(help.into());
        self
    }

    /// Offers the candidate that `name` is likely a misspelling of, or else lists them.
    pub fn suggest<'a>(
        self,
        name: &str,
        what: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        self.suggest_among(name, what, &mut candidates.into_iter())
    }

    /// It is not generic, so that it is compiled once.
    fn suggest_among(self, name: &str, what: &str, all: &mut dyn Iterator<Item = &str>) -> Self {
        let candidates: Vec<&str> = all.filter(|name| !name.is_empty()).collect();
        match nearest(name, candidates.iter().copied()) {
            Some(near) if near.eq_ignore_ascii_case(name) => {
                self.help(format!("names are case-sensitive: did you mean `{near}`?"))
            }
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None if candidates.is_empty() => self,
            None => self.note(format!("the {what} are {}", quoted_list(candidates))),
        }
    }

    /// This mistake, and those that were found along with it.
    pub fn into_all(mut self) -> Vec<Self> {
        let others = std::mem::take(&mut self.0.others);
        [self].into_iter().chain(others.into_iter().flat_map(Self::into_all)).collect()
    }

    fn and(mut self, other: Self) -> Self {
        self.0.others.push(other);
        self
    }

    /// As a user of SQL reads it.
    pub fn message(&self) -> &str {
        self.0.message.spelled(Dialect::Sql)
    }

    pub fn span(&self) -> Span {
        self.0.span
    }

    /// The message, with its label, notes and helps on lines of their own.
    pub fn without_snippet(&self) -> String {
        self.lines(Dialect::Sql, &[])
    }

    /// `places` are further notes, which come before its own.
    pub(crate) fn lines(&self, dialect: Dialect, places: &[Text]) -> String {
        let Report { message, label, notes, .. } = &*self.0;
        let notes = label.iter().chain(places).chain(notes);
        let notes = notes.map(|note| format!("\nnote: {}", note.spelled(dialect)));
        let lines: String =
            notes.chain(self.0.helps(dialect).map(|help| format!("\nhelp: {help}"))).collect();
        let message = message.spelled(dialect);
        if lines.is_empty() { message.to_owned() } else { format!("{message}\n{lines}") }
    }

    pub fn helps(&self) -> &[Text] {
        &self.0.helps
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The distance of two names takes the product of their lengths to find.
    let name = Some(name).filter(|name| name.len() <= 200)?.to_lowercase();
    let tolerance = (name.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= tolerance && *distance < name.chars().count())
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// Runs every check, so that independent mistakes are reported together.
pub fn all<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut values, mut errors) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) => errors.push(error),
        }
    }
    match errors.into_iter().reduce(Diagnostic::and) {
        Some(error) => Err(error),
        None => Ok(values),
    }
}

pub fn both<A, B>(first: Result<A>, second: Result<B>) -> Result<(A, B)> {
    match (first, second) {
        (Err(first), Err(second)) => Err(first.and(second)),
        (first, second) => Ok((first?, second?)),
    }
}

/// "`a`, `b` and `c`". A long list is cut short.
pub fn quoted_list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST: usize = 20;
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    let last = match names.len() {
        0 | 1 => return names.concat(),
        count if count > MOST => format!("{} more", names.split_off(MOST).len()),
        _ => names.pop().unwrap_or_default(),
    };
    format!("{} and {last}", names.join(", "))
}

/// "1 column" or "2 columns".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
