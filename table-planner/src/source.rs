//! Where SQL text stands in its file, so that messages can point there.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::diagnostic::{Diagnostic, Span};

/// SQL text, with the way that it is written in a `.sql` or Rust file.
#[derive(Debug, Clone)]
pub struct Source {
    sql: String,
    path: String,
    first_line: usize,
    /// The file's text from the start of `first_line`, with blanks for what precedes the SQL.
    written: String,
    /// Pairs of offsets into `sql` and `written`. The two texts are alike up to the next pair.
    anchors: Vec<(usize, usize)>,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn file(path: &str, sql: &str) -> Self {
        Self::new(sql, path, 1, sql.to_owned(), vec![(0, 0)])
    }

    /// `token` is a Rust string literal whose value is `sql`. Lines and columns count from 1.
    pub fn literal(path: &str, (line, column): (usize, usize), token: &str, sql: &str) -> Self {
        let written = format!("{}{token}", " ".repeat(column.saturating_sub(1)));
        let opening = written.find('"').map_or(0, |quote| quote + 1);
        let mut anchors = vec![(0, opening)];
        let (mut value_at, mut written_at) = (0, opening);
        while let Some(plain) = written[written_at..].find('\\').filter(|_| !token.starts_with('r'))
        {
            (value_at, written_at) = (value_at + plain, written_at + plain);
            let escape = &written[written_at + 1..];
            let yields =
                sql.get(value_at..).and_then(|s| s.chars().next()).map_or(0, char::len_utf8);
            let (yields, length) = match escape.chars().next() {
                Some('\n' | '\r') => (0, escape.len() - escape.trim_ascii_start().len()),
                Some('u') => (yields, escape.find('}').map_or(0, |end| end + 1)),
                Some('x') => (yields, 3),
                _ => (yields, 1),
            };
            (value_at, written_at) = (value_at + yields, written_at + 1 + length);
            anchors.push((value_at, written_at));
        }
        Self::new(sql, path, line, written, anchors)
    }

    fn new(
        sql: &str,
        path: &str,
        first_line: usize,
        written: String,
        anchors: Vec<(usize, usize)>,
    ) -> Self {
        let later_lines = written.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = [0].into_iter().chain(later_lines).collect();
        Self {
            sql: sql.to_owned(),
            path: path.to_owned(),
            first_line,
            written,
            anchors,
            line_starts,
        }
    }

    pub fn sql(&self) -> &str {
        &self.sql
    }

    fn written_offset(&self, offset: usize) -> usize {
        let anchor = self.anchors.partition_point(|(sql, _)| *sql <= offset) - 1;
        let (sql, written) = self.anchors[anchor];
        self.written.floor_char_boundary(written + offset - sql)
    }

    /// `file:line:column`.
    pub fn location(&self, span: Span) -> String {
        let offset = self.written_offset(span.start);
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        let column = self.written[self.line_starts[line]..offset].chars().count() + 1;
        format!("{}:{}:{column}", self.path, self.first_line + line)
    }

    /// The SQL of `span` on one line, cut short if it is long.
    pub fn excerpt(&self, span: Span) -> String {
        let words = self.sql[span.range()].split_whitespace().take(40);
        let line = words.collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(70) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        }
    }

    /// The text of a compile error. rustc puts `error: ` before it.
    pub fn render(&self, Diagnostic(report): &Diagnostic) -> String {
        let range = |span: Span| self.written_offset(span.start)..self.written_offset(span.end);
        let primary =
            AnnotationKind::Primary.span(range(report.span)).label(report.label.as_deref());
        let related = report
            .related
            .iter()
            .map(|(span, label)| AnnotationKind::Context.span(range(*span)).label(label));
        let snippet = Snippet::source(&self.written).line_start(self.first_line).path(&self.path);
        let group = Level::ERROR
            .no_name()
            .primary_title(&report.message)
            .element(snippet.annotation(primary).annotations(related))
            .elements(report.notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(report.helps.iter().map(|help| Level::HELP.message(help)));
        Renderer::plain().render(&[group])
    }
}
