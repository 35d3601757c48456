//! One field of a CSV record.

use table_core::{DataType, TypeKind, parse};

use crate::format::cell::{Cell, Misfit};
use crate::format::scalar::Scalar;

/// How fields are read.
pub struct Reading {
    pub null_literal: Option<String>,
    pub element_delimiter: char,
    /// Whether the file is one that people made, rather than one for Flink.
    pub is_loose: bool,
}

#[derive(Clone, Copy)]
pub struct CsvCell<'a> {
    /// `None` if the record is too short to have it.
    pub text: Option<&'a str>,
    pub data_type: &'a DataType,
    pub reading: &'a Reading,
}

impl<'a> Cell<'a> for CsvCell<'a> {
    const HAS_NULL_LITERAL: bool = true;

    fn kind(self) -> &'a TypeKind {
        &self.data_type.kind
    }

    #[inline(always)]
    fn is_null(self) -> bool {
        let (Some(text), null) = (self.text, self.reading.null_literal.as_deref()) else {
            return true;
        };
        if !self.reading.is_loose {
            Some(text) == null
        } else if self.kind().is_text() {
            // Without a null literal, empty text is NULL wherever the column allows that.
            null.map_or(text.is_empty() && self.data_type.nullable, |null| text == null)
        } else {
            text.trim().is_empty() || Some(text.trim()) == null
        }
    }

    #[inline(always)]
    fn written(self) -> &'a str {
        self.text.unwrap_or_default()
    }

    #[inline(always)]
    fn scalar<T: Scalar>(self) -> Result<T, Misfit> {
        if self.reading.is_loose {
            T::read_loosely(self.written().trim())
        } else {
            T::read(parse::trim(self.written()))
        }
    }

    #[inline(always)]
    fn text<'s>(self, _: &'s mut String) -> Result<&'s str, Misfit>
    where
        'a: 's,
    {
        Ok(self.written())
    }

    fn parts(self) -> Result<Vec<Self>, Misfit> {
        let texts = self.written().split(self.reading.element_delimiter);
        let part = |(text, data_type)| Self { text: Some(text), data_type, ..self };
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
