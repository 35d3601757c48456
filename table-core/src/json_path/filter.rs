//! The condition in `[?(…)]`.

use super::reader::{Reader, Result};
use super::{PathError, Step};

#[derive(Debug, Clone, PartialEq)]
pub enum Filter {
    Any(Vec<Filter>),
    All(Vec<Filter>),
    Not(Box<Filter>),
    Exists(Term),
    Compare(Term, Relation, Term),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// The steps of a term each lead to one value.
#[derive(Debug, Clone, PartialEq)]
pub enum Term {
    /// `@…`.
    FromCurrent(Vec<Step>),
    /// `$…`.
    FromRoot(Vec<Step>),
    Text(String),
    Number(String),
    Boolean(bool),
    Null,
}

const RELATIONS: [(&str, Relation); 6] = [
    ("==", Relation::Equal),
    ("!=", Relation::NotEqual),
    ("<=", Relation::LessOrEqual),
    (">=", Relation::GreaterOrEqual),
    ("<", Relation::Less),
    (">", Relation::Greater),
];

const OTHER_OPERATORS: &[&str] = &[
    "=~", "===", "!==", "all", "anyof", "contains", "empty", "in", "nin", "noneof", "size",
    "subsetof",
];

impl Reader<'_> {
    /// The opening parenthesis has been read.
    pub(super) fn filter_in_parentheses(&mut self) -> Result<Filter> {
        let mut alternatives = Vec::new();
        while alternatives.is_empty() || self.eat_spaced("||") {
            let mut conditions = vec![self.condition()?];
            while self.eat_spaced("&&") {
                conditions.push(self.condition()?);
            }
            alternatives.push(Filter::All(conditions));
        }
        self.expect(")", "a comparison or `)`")?;
        Ok(Filter::Any(alternatives))
    }

    fn condition(&mut self) -> Result<Filter> {
        self.count_part()?;
        if self.eat_spaced("!") {
            return Ok(Filter::Not(self.condition()?.into()));
        }
        if self.eat_spaced("(") {
            return self.filter_in_parentheses();
        }
        let left = self.term()?;
        let ahead = self.rest.trim_start();
        if let Some(operator) =
            OTHER_OPERATORS.iter().find(|operator| ahead.starts_with(**operator))
        {
            return Err(PathError::Unsupported(format!("`{operator}`")));
        }
        match RELATIONS.iter().find(|(symbol, _)| self.eat_spaced(symbol)) {
            Some((_, relation)) => Ok(Filter::Compare(left, *relation, self.term()?)),
            None => Ok(Filter::Exists(left)),
        }
    }

    fn term(&mut self) -> Result<Term> {
        if self.eat("@") {
            return self.single_steps().map(Term::FromCurrent);
        }
        if self.eat("$") {
            return self.single_steps().map(Term::FromRoot);
        }
        if self.rest.starts_with(['\'', '"']) {
            return self.quoted().map(Term::Text);
        }
        let error = self.expected("`@`, `$` or a literal");
        match self.take_while(|c| c.is_ascii_alphanumeric() || "+-.".contains(c)) {
            "true" => Ok(Term::Boolean(true)),
            "false" => Ok(Term::Boolean(false)),
            "null" => Ok(Term::Null),
            number if number.parse().is_ok_and(f64::is_finite) => {
                Ok(Term::Number(number.to_owned()))
            }
            _ => Err(error),
        }
    }

    fn single_steps(&mut self) -> Result<Vec<Step>> {
        let steps = self.steps()?;
        if steps.iter().all(Step::is_single) {
            return Ok(steps);
        }
        Err(PathError::Unsupported("a filter on more than names and indices".to_owned()))
    }
}
