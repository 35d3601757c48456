//! The error for a token that the grammar cannot take, with a guess at what was meant.

use super::Parser;
use crate::diagnostic::Diagnostic;
use crate::syntax::keywords::{is_reserved, nearest_keyword};
use crate::syntax::lexer::TokenKind;
use crate::text::{Text, term, text};

/// Phrases of Postgres, with what to do instead. Their words can be names, so only an error looks for them.
const FOREIGN: &[(&str, &str)] = &[
    (
        "AT TIME ZONE",
        "set 'table.local-time-zone', or write `CONVERT_TZ(text, from_zone, to_zone)`",
    ),
    ("ISNULL", "write `IS NULL`"),
    ("NOTNULL", "write `IS NOT NULL`"),
    (
        "MATERIALIZED VIEW",
        "write `CREATE VIEW`; `.materialize()` keeps the result of a query current",
    ),
    ("FOR UPDATE", "leave it out, since a query locks nothing"),
];

impl Parser<'_> {
    /// The error for a token that is not `what` the grammar needs here.
    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        if let Some(error) = self.foreign_phrase() {
            return error;
        }
        let found: Text = match &self.token(0).kind {
            TokenKind::Invalid(error) => return error.clone(),
            TokenKind::End => term::END_OF_TEXT.into(),
            TokenKind::Text(_) => "a string".into(),
            TokenKind::Quoted(name) => format!("`{name}`").into(),
            _ => format!("`{}`", self.written()).into(),
        };
        // A misspelt keyword is often taken for an alias, so the fault shows one token later.
        let recent = [self.next, self.next.saturating_sub(1)].map(|index| &self.tokens[index]);
        let misspelt =
            recent.iter().filter(|token| token.kind == TokenKind::Word).find_map(|token| {
                let word = &self.sql[token.span.range()];
                // The type is one letter from `INTO`.
                let is_type = token.span != self.span() && word.eq_ignore_ascii_case("INT");
                Some((
                    token.span,
                    nearest_keyword(word).filter(|_| !is_reserved(word) && !is_type)?,
                ))
            });
        let error = Diagnostic::new(self.span(), text!("expected {what}, found {}", found));
        match misspelt {
            Some((span, keyword)) if span == self.span() => {
                error.help(format!("did you mean `{keyword}`?"))
            }
            Some((span, keyword)) => error.related(span, format!("did you mean `{keyword}`?")),
            None => error,
        }
    }

    /// The error for a foreign phrase that starts at the next token or the one before.
    fn foreign_phrase(&self) -> Option<Diagnostic> {
        let starts_at = |first: usize, (phrase, cure): &(&str, &str)| {
            let words = phrase.split(' ');
            let tokens = self.tokens.get(first..first + words.clone().count())?;
            let mut pairs = tokens.iter().zip(words);
            pairs.all(|(token, word)| self.sql[token.span.range()].eq_ignore_ascii_case(word)).then(
                || {
                    let span = tokens[0].span.to(tokens[tokens.len() - 1].span);
                    Diagnostic::new(span, format!("Flink's SQL has no `{phrase}`")).help(*cure)
                },
            )
        };
        [self.next, self.next.saturating_sub(1)]
            .into_iter()
            .find_map(|first| FOREIGN.iter().find_map(|foreign| starts_at(first, foreign)))
    }
}
