//! Guesses a SQL type from the way that a Rust type is written. A bridge's bound then proves it.

use quote::ToTokens;
use syn::{GenericArgument, Path, PathArguments, Type};
use table_core::{DataType, Field, TypeKind};

use crate::hand_over::HandOver;

#[derive(Clone)]
pub enum Shape {
    Known(TypeKind),
    Optional(Box<Shape>),
    List(Box<Shape>),
    Map(Box<Shape>, Box<Shape>),
    Tuple(Vec<Shape>),
    /// Perhaps a derived type, which will say what it is.
    Named(Path),
    Unknown(Box<Type>),
}

const DECIMAL: TypeKind = TypeKind::Decimal { precision: 38, scale: 18 };

/// The types that have one SQL type whatever their generic arguments, by their last name.
const KNOWN: &[(&[&str], TypeKind)] = &[
    (&["bool"], TypeKind::Boolean),
    (&["i8"], TypeKind::TinyInt),
    (&["i16", "u8"], TypeKind::SmallInt),
    (&["i32", "u16"], TypeKind::Int),
    (&["i64", "isize", "u32", "u64", "usize"], TypeKind::BigInt),
    (&["i128", "u128"], TypeKind::Decimal { precision: 38, scale: 0 }),
    (&["f32"], TypeKind::Float),
    (&["f64"], TypeKind::Double),
    (&["char"], TypeKind::Char(1)),
    (&["String", "str"], TypeKind::STRING),
    (&["Decimal"], DECIMAL),
    (&["Date", "NaiveDate"], TypeKind::Date),
    (&["Time", "NaiveTime"], TypeKind::Time(9)),
    (&["Timestamp", "NaiveDateTime"], TypeKind::Timestamp(9)),
    (&["TimestampLtz", "DateTime"], TypeKind::TimestampLtz(9)),
    (&["IntervalMillis", "TimeDelta"], TypeKind::IntervalMillis),
    (&["IntervalMonths", "Months"], TypeKind::IntervalMonths),
];

impl Shape {
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Group(inner) => Self::of(&inner.elem),
            Type::Paren(inner) => Self::of(&inner.elem),
            Type::Reference(inner) => Self::of(&inner.elem),
            Type::Slice(slice) => Self::list(&slice.elem),
            Type::Array(array) => Self::list(&array.elem),
            Type::Tuple(tuple) if !tuple.elems.is_empty() => {
                Self::Tuple(tuple.elems.iter().map(Self::of).collect())
            }
            Type::Path(path) if path.qself.is_none() => Self::of_path(&path.path),
            _ => Self::Unknown(ty.clone().into()),
        }
    }

    fn list(element: &Type) -> Self {
        if written(element) == "u8" {
            Self::Known(TypeKind::BYTES)
        } else {
            Self::List(Self::of(element).into())
        }
    }

    fn of_path(path: &Path) -> Self {
        let Some(last) = path.segments.last() else { return Self::Named(path.clone()) };
        let arguments: Vec<&GenericArgument> = match &last.arguments {
            PathArguments::AngleBracketed(list) => list.args.iter().collect(),
            _ => Vec::new(),
        };
        let types: Vec<&Type> = (arguments.iter())
            .filter_map(
                |argument| if let GenericArgument::Type(ty) = argument { Some(ty) } else { None },
            )
            .collect();
        let name = last.ident.to_string();
        let number =
            |argument: &GenericArgument| argument.to_token_stream().to_string().parse().ok();
        match (name.as_str(), &types[..], &arguments[..]) {
            ("Option", [inner], _) => Self::Optional(Self::of(inner).into()),
            ("Box" | "Rc" | "Arc" | "Cow", [inner], _) => Self::of(inner),
            ("Vec" | "VecDeque" | "HashSet" | "BTreeSet", [element, ..], _) => Self::list(element),
            ("HashMap" | "BTreeMap" | "Map", [key, value, ..], _) => {
                Self::Map(Self::of(key).into(), Self::of(value).into())
            }
            ("Decimal", _, [precision, scale]) => match (number(precision), number(scale)) {
                (Some(precision), Some(scale)) => {
                    Self::Known(TypeKind::Decimal { precision, scale })
                }
                _ => Self::Known(DECIMAL),
            },
            _ => match KNOWN.iter().find(|(names, _)| names.contains(&name.as_str())) {
                Some((_, kind)) => Self::Known(kind.clone()),
                None => Self::Named(path.clone()),
            },
        }
    }

    fn parts(&self) -> Vec<&Shape> {
        match self {
            Self::Optional(inner) | Self::List(inner) => vec![inner],
            Self::Map(key, value) => vec![key, value],
            Self::Tuple(items) => items.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The types that must be asked, in the order in which [`Shape::data_type`] takes their answers.
    pub fn named(&self) -> Vec<Path> {
        match self {
            Self::Named(path) => vec![path.clone()],
            _ => self.parts().into_iter().flat_map(Self::named).collect(),
        }
    }

    /// `None` if a type that it holds has had its own error reported.
    pub fn data_type(
        &self,
        answers: &mut dyn Iterator<Item = &HandOver>,
    ) -> syn::Result<Option<DataType>> {
        let parts = self.parts().into_iter().map(|part| part.data_type(answers));
        let Some(mut parts) = crate::all(parts)?.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let kind = match self {
            Self::Known(kind) => Some(kind.clone()),
            Self::Named(_) => answers.next().and_then(HandOver::column_type),
            Self::Optional(inner) if matches!(**inner, Self::Optional(_)) => {
                return Err(syn::Error::new(
                    proc_macro2::Span::call_site(),
                    "SQL has one NULL, so `Option<Option<…>>` has no SQL type",
                ));
            }
            Self::Optional(_) => return Ok(Some(parts.remove(0).kind.nullable())),
            Self::List(_) => Some(TypeKind::Array(parts.remove(0).into())),
            Self::Map(..) => Some(TypeKind::Map(parts.remove(0).into(), parts.remove(0).into())),
            Self::Tuple(_) => {
                let field = |(index, data_type)| Field { name: format!("f{index}"), data_type };
                Some(TypeKind::Row(parts.into_iter().enumerate().map(field).collect()))
            }
            Self::Unknown(ty) => {
                let message = format!(
                    "`{}` has no SQL type\n\nhelp: leave the field out with `#[table(skip)]`",
                    written(ty)
                );
                return Err(syn::Error::new_spanned(ty, message));
            }
        };
        Ok(kind.map(TypeKind::not_null))
    }

    /// A type that the user has named, with NULL wherever the Rust type has an `Option`.
    pub fn fit(&self, named: DataType) -> DataType {
        let part = |shape: &Shape, named: DataType| match shape {
            Self::Named(_) | Self::Unknown(_) if named.kind.is_nested() => named.kind.not_null(),
            _ => shape.fit(named),
        };
        match (self, named.kind) {
            (Self::Optional(inner), kind) => inner.fit(kind.not_null()).kind.nullable(),
            (Self::List(shape), TypeKind::Array(element)) => {
                TypeKind::Array(part(shape, *element).into()).not_null()
            }
            (Self::Map(key_shape, value_shape), TypeKind::Map(key, value)) => {
                TypeKind::Map(part(key_shape, *key).into(), part(value_shape, *value).into())
                    .not_null()
            }
            (Self::Tuple(shapes), TypeKind::Row(fields)) if shapes.len() == fields.len() => {
                let field = |(shape, field): (&Shape, Field)| Field {
                    data_type: part(shape, field.data_type),
                    ..field
                };
                TypeKind::Row(shapes.iter().zip(fields).map(field).collect()).not_null()
            }
            (_, kind) => kind.not_null(),
        }
    }
}

/// A type as a person would write it.
pub fn written(ty: &impl ToTokens) -> String {
    let spaced = ty.to_token_stream().to_string();
    let tight = [" <", "< ", " >", " ::", ":: ", " ,", "& "];
    tight.iter().fold(spaced, |text, pair| text.replace(pair, pair.trim()))
}
