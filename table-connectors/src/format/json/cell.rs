//! One value of a JSON object.

use table_core::{TypeKind, parse};

use super::split;
use crate::format::cell::{Cell, Misfit};
use crate::format::scalar::Scalar;

#[derive(Clone, Copy)]
pub struct JsonCell<'a> {
    /// Valid JSON, with no blanks around it. A value that is missing is `null`.
    pub json: &'a str,
    pub kind: &'a TypeKind,
}

impl<'a> Cell<'a> for JsonCell<'a> {
    fn kind(self) -> &'a TypeKind {
        self.kind
    }

    #[inline(always)]
    fn is_null(self) -> bool {
        self.json == "null"
    }

    fn written(self) -> &'a str {
        self.json.strip_prefix('"').and_then(|json| json.strip_suffix('"')).unwrap_or(self.json)
    }

    #[inline(always)]
    fn scalar<T: Scalar>(self) -> Result<T, Misfit> {
        if self.json.starts_with('"') {
            T::read(parse::trim(self.text(&mut String::new())?))
        } else {
            T::read_number(self.json)
        }
    }

    /// Any other value than a string is its JSON, without blanks.
    #[inline]
    fn text<'s>(self, scratch: &'s mut String) -> Result<&'s str, Misfit>
    where
        'a: 's,
    {
        if self.json.starts_with('"') {
            return split::string(self.json, scratch)
                .ok_or(Misfit::Because("has half of a surrogate pair"));
        }
        scratch.clear();
        let (mut is_in_string, mut is_escaped) = (false, false);
        scratch.extend(self.json.chars().filter(|&c| {
            is_in_string ^= c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            is_in_string || !c.is_ascii_whitespace()
        }));
        Ok(scratch)
    }

    fn parts(self) -> Result<Vec<Self>, Misfit> {
        let parts = match self.kind {
            TypeKind::Array(element) => split::elements(self.json).map(|elements| {
                elements.into_iter().map(|json| Self { json, kind: &element.kind }).collect()
            }),
            TypeKind::Row(fields) => {
                let mut cells: Vec<Self> = fields
                    .iter()
                    .map(|field| Self { json: "null", kind: &field.data_type.kind })
                    .collect();
                split::members(self.json, |key, json| {
                    if let Some(index) = fields.iter().position(|field| field.name == key) {
                        cells[index].json = json;
                    }
                })
                .map(|()| cells)
            }
            _ => return Err(Misfit::Invalid),
        };
        parts.map_err(|_| Misfit::Invalid)
    }

    fn entries(self) -> Result<Vec<(Self, Self)>, Misfit> {
        let TypeKind::Map(key_type, value_type) = self.kind else { return Err(Misfit::Invalid) };
        let mut entries = Vec::new();
        split::raw_members(self.json, |key, value| {
            entries.push((
                Self { json: key, kind: &key_type.kind },
                Self { json: value, kind: &value_type.kind },
            ));
        })
        .map_err(|_| Misfit::Invalid)?;
        Ok(entries)
    }
}
