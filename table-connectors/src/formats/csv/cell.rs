//! One field of a CSV record.

use super::{descriptor as csv, formula};
use table_core::connector::Options;
use table_core::{DataType, TypeKind};

use crate::codec::cell::{Cell, Misfit};
use crate::codec::conventions::ColumnConventions;
use crate::codec::scalar::Scalar;

/// How fields are read.
pub struct Reading {
    pub null_literal: Option<String>,
    pub element_delimiter: char,
    /// Whether empty text is NULL and a record of empty fields is no row, as in a spreadsheet.
    pub is_loose: bool,
    pub is_empty_null: bool,
    /// Whether text that is not in quotes loses the spaces around it.
    pub trims: bool,
    /// Whether text in quotes is never NULL. That holds where a header shows that quotes are not a habit.
    pub quotes_mean_text: bool,
    pub escapes_formulas: bool,
}

impl Reading {
    /// Whether every field is a value just as it stands.
    #[inline(always)]
    pub fn is_literal(&self) -> bool {
        !self.is_loose
            && !self.is_empty_null
            && self.null_literal.is_none()
            && !self.escapes_formulas
    }

    /// A name or a text without the apostrophe that a sink puts before a formula.
    #[inline(always)]
    pub fn original<'a>(&self, written: &'a str) -> &'a str {
        if self.escapes_formulas { formula::original(written) } else { written }
    }

    pub fn new(options: &Options) -> Self {
        let is_loose = options.flag(csv::HEADER) || options.flag(csv::LOOSE);
        Self {
            null_literal: options.text(csv::NULL_LITERAL).map(str::to_owned),
            element_delimiter: options.character(csv::ELEMENT_DELIMITER).unwrap_or(b';').into(),
            is_loose,
            trims: is_loose && !options.is(csv::TRIM_SPACES, "false"),
            is_empty_null: options.flag(csv::EMPTY_IS_NULL),
            quotes_mean_text: true,
            escapes_formulas: formula::are_escaped(options),
        }
    }
}

#[derive(Clone, Copy)]
pub struct CsvCell<'a> {
    /// `None` if the record is too short to have it.
    pub text: Option<&'a str>,
    pub is_quoted: bool,
    pub is_forgiving: bool,
    /// Whether it is an element of an array or a field of a row.
    pub is_part: bool,
    pub conventions: &'a ColumnConventions,
    pub data_type: &'a DataType,
    pub reading: &'a Reading,
}

impl<'a> CsvCell<'a> {
    /// `None` if it is NULL, or if its column's conventions decide what it means.
    pub fn plain_text(self) -> Option<&'a str> {
        Some(self.written()).filter(|text| !self.is_null() && self.conventions.is_plain(text))
    }
}

/// Whether a field of this type can be any text, the empty one included.
pub fn takes_any_text(kind: &TypeKind) -> bool {
    kind.is_text() || kind.is_binary() || kind.is_nested()
}

impl<'a> Cell<'a> for CsvCell<'a> {
    fn format(self) -> &'static str {
        csv::DESCRIPTOR.name
    }

    fn has_null_literal(self) -> bool {
        true
    }

    fn kind(self) -> &'a TypeKind {
        &self.data_type.kind
    }

    #[inline(always)]
    fn is_null(self) -> bool {
        let (Some(text), null) = (self.text, self.reading.null_literal.as_deref()) else {
            return true;
        };
        if self.reading.is_empty_null && text.is_empty() {
            true
        } else if !self.reading.is_loose && takes_any_text(self.kind()) {
            let lacks_fields = matches!(self.kind(), TypeKind::Row(fields) if fields.len() > 1);
            Some(text) == null || (text.is_empty() && lacks_fields)
        } else if self.is_quoted && self.reading.quotes_mean_text && takes_any_text(self.kind()) {
            false
        } else if self.kind().is_text() {
            // Without a null literal, empty text is NULL wherever the column allows that.
            null.map_or(text.is_empty() && self.data_type.nullable, |null| text == null)
        } else {
            text.trim().is_empty() || Some(text.trim()) == null || Some(text) == null
        }
    }

    #[inline(always)]
    fn written(self) -> &'a str {
        let text = self.text.unwrap_or_default();
        if self.is_part { text } else { self.reading.original(text) }
    }

    #[inline(always)]
    fn scalar<T: Scalar>(self) -> Result<T, Misfit> {
        T::read(self.written().trim(), self.conventions)
    }

    #[inline(always)]
    fn text<'s>(self, _: &'s mut String) -> Result<&'s str, Misfit>
    where
        'a: 's,
    {
        Ok(self.written())
    }

    fn forgiving(self) -> Self {
        Self { is_forgiving: true, ..self }
    }

    fn is_forgiving(self) -> bool {
        self.is_forgiving
    }

    fn parts(self) -> Result<Vec<Self>, Misfit> {
        let texts = self.written().split(self.reading.element_delimiter);
        let part = |(text, data_type)| Self {
            text: Some(text),
            data_type,
            is_quoted: false,
            is_part: true,
            ..self
        };
        match self.kind() {
            TypeKind::Array(_) if self.written().is_empty() => Ok(Vec::new()),
            TypeKind::Array(element) => Ok(texts.map(|text| part((text, &**element))).collect()),
            TypeKind::Row(fields) if texts.clone().count() == fields.len() => {
                Ok(texts.zip(fields.iter().map(|field| &field.data_type)).map(part).collect())
            }
            _ => Err(Misfit::Invalid),
        }
    }
}
