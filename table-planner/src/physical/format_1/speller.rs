//! Expressions, types and settings as text that says all that they mean, and nothing else.

use std::collections::BTreeMap;

use table_core::fingerprint;
use table_core::{DataType, TypeKind};

use super::released::{self, Type};
use crate::expr::{Argument, ColumnId, Expr, ExprKind, Failure, Form, Literal, Setting, Symbol};
use crate::function::cast::ATTEMPTED;
use crate::rust::RustType;

#[derive(Clone)]
pub struct Meaning {
    pub text: String,
    pub parameters: Parameters,
}

/// Parameters in the order of their first use. A text knows one only by its place here, so neither
/// its name nor the order of the bindings counts.
#[derive(Clone, Default)]
pub struct Parameters(pub Vec<usize>);

impl Parameters {
    fn place(&mut self, parameter: usize) -> usize {
        self.0.iter().position(|own| *own == parameter).unwrap_or_else(|| {
            self.0.push(parameter);
            self.0.len() - 1
        })
    }

    /// The text of a part, with the places that its parameters have among these.
    pub fn adopt(&mut self, Meaning { text, parameters }: &Meaning) -> String {
        if parameters.0.is_empty() {
            return text.clone();
        }
        hashed(&format!(
            "{text}{}",
            listed(parameters.0.iter().map(|parameter| self.place(*parameter).to_string()))
        ))
    }
}

pub struct Speller<'a> {
    /// The name of each use of a user's function.
    pub functions: &'a [&'a str],
}

type Known<'a> = BTreeMap<&'a ColumnId, Meaning>;

impl Speller<'_> {
    pub fn expression(&self, value: &Expr, known: &Known<'_>) -> Meaning {
        if let Some(column) = value.as_column().and_then(|id| known.get(id)) {
            return column.clone();
        }
        let mut parameters = Parameters::default();
        Meaning { text: self.spell(value, known, &mut parameters), parameters }
    }

    fn spell(&self, value: &Expr, known: &Known<'_>, parameters: &mut Parameters) -> String {
        if let Some(former) = value.former() {
            return self.spell(former, known, parameters);
        }
        let own = match &value.kind {
            ExprKind::Column(id) => {
                return known.get(id).map(|column| parameters.adopt(column)).unwrap_or_default();
            }
            ExprKind::Constant(inner) | ExprKind::Nullable(inner) => {
                return self.spell(inner, known, parameters);
            }
            // It only says what becomes of an overflow, which has no share in a meaning.
            ExprKind::Call(call) if call.kernel.form == Form::Function(ATTEMPTED) => {
                return self.spell(value.children()[0], known, parameters);
            }
            ExprKind::Literal(literal) => literal_text(literal),
            ExprKind::Parameter(number, _) => format!("parameter {}", parameters.place(*number)),
            ExprKind::Call(call) => {
                let form = match &call.kernel.form {
                    Form::Function(symbol) | Form::Method(symbol) => released_name(*symbol),
                    Form::Infix(name) | Form::Prefix(name) => (*name).to_owned(),
                    Form::As => "as".to_owned(),
                    Form::Field(path) => listed(path.iter().map(usize::to_string)),
                    Form::Bound(number) => self.functions[*number].to_owned(),
                };
                let caught = if call.kernel.failure == Failure::Caught { "try " } else { "" };
                let generics = listed(call.kernel.generics.iter().map(type_text));
                format!(
                    "{caught}{form}{generics}{}",
                    listed(call.arguments.iter().map(argument_settings))
                )
            }
            ExprKind::And(_) => "and".to_owned(),
            ExprKind::Or(_) => "or".to_owned(),
            ExprKind::Case(..) => "case".to_owned(),
            ExprKind::Coalesce(_) => "coalesce".to_owned(),
            ExprKind::Record(_) => "row".to_owned(),
            ExprKind::With(..) => "with".to_owned(),
            ExprKind::Operand => "operand".to_owned(),
        };
        let children =
            listed(value.children().into_iter().map(|child| self.spell(child, known, parameters)));
        hashed(&format!("{own}{children}{}", layout(&value.data_type)))
    }

    pub fn released_type(&self, ty: &Type) -> String {
        let all = |types: &[Type]| listed(types.iter().map(|ty| self.released_type(ty)));
        match ty {
            Type::Value(data_type) => layout(data_type),
            Type::Tuple(items) => all(items),
            Type::Named(name, generics) => format!("{name}{}", all(generics)),
            Type::Number(number) => number.to_string(),
            Type::Scale(scale) => scale.to_string(),
            Type::Function(number) => self.functions[*number].to_owned(),
            Type::Order(key) => self.released_type(&released::order(key)),
            Type::Accumulator(own) => self.released_type(&released::accumulator(own)),
        }
    }
}

/// A kernel's generic argument.
fn type_text(ty: &RustType) -> String {
    match ty {
        RustType::Value(data_type) => layout(data_type),
        RustType::Tuple(items) => listed(items.iter().map(type_text)),
        RustType::Number(number) => number.to_string(),
        _ => String::new(),
    }
}

/// The tags of the release's kernels were made from their paths of then, with dots for colons.
fn released_name(symbol: Symbol) -> String {
    symbol.tag().trim_start_matches('.').replace('.', "::")
}

pub fn zone(name: &str) -> String {
    if name == "UTC" { "Zone::UTC".to_owned() } else { format!("Zone::checked({name})") }
}

fn argument_settings(argument: &Argument) -> String {
    match argument {
        Argument::Strict(_) | Argument::Raw(_) | Argument::Lambda(_) => String::new(),
        Argument::List(items) => listed(items.iter().map(argument_settings)),
        Argument::Setting(own) | Argument::State(_, own) => setting(own),
    }
}

fn literal_text(literal: &Literal) -> String {
    match literal {
        Literal::Null => "null".to_owned(),
        Literal::Boolean(flag) => flag.to_string(),
        Literal::Integer(number) | Literal::Millis(number) => number.to_string(),
        Literal::Float(number) => number.to_bits().to_string(),
        Literal::Decimal(digits) => digits.to_string(),
        Literal::Text(text) => hashed(text),
        Literal::Bytes(bytes) => fingerprint(bytes).to_string(),
        Literal::Date(date) => date.epoch_days().to_string(),
        Literal::Time(time) => time.nanos().to_string(),
        Literal::Timestamp(at) => at.epoch_nanos().to_string(),
        Literal::Months(months) => months.to_string(),
    }
}

fn setting(own: &Setting) -> String {
    let all = |items: &[Setting]| listed(items.iter().map(setting));
    match own {
        Setting::Integer(number) => number.to_string(),
        Setting::Boolean(flag) => flag.to_string(),
        Setting::Text(text) | Setting::Message(text) => text.clone(),
        Setting::Constant(symbol) => released_name(*symbol),
        Setting::Call(symbol, arguments) => released_name(*symbol) + &all(arguments),
        Setting::Tuple(items) | Setting::Slice(items) => all(items),
        Setting::Zone(name) => zone(name),
        Setting::Now => String::new(),
        Setting::Default => "Default::default()".to_owned(),
    }
}

/// What decides how a value is stored. Lengths, the digits of a second and the names of fields do not.
pub fn layout(DataType { kind, nullable }: &DataType) -> String {
    let plain = match kind {
        TypeKind::Array(element) => format!("ARRAY({})", layout(element)),
        TypeKind::Map(key, value) => format!("MAP({},{})", layout(key), layout(value)),
        TypeKind::Row(fields) => {
            format!("ROW{}", listed(fields.iter().map(|field| layout(&field.data_type))))
        }
        TypeKind::Time(_) => "TIME".to_owned(),
        TypeKind::Timestamp(_) => "TIMESTAMP".to_owned(),
        TypeKind::TimestampLtz(_) => "TIMESTAMP_LTZ".to_owned(),
        _ if kind.is_text() => "STRING".to_owned(),
        _ if kind.is_binary() => "BYTES".to_owned(),
        _ => kind.to_string(),
    };
    if *nullable { plain + "?" } else { plain }
}

pub fn listed(items: impl Iterator<Item = String>) -> String {
    format!("({})", items.collect::<Vec<_>>().join(","))
}

pub fn hashed(text: &str) -> String {
    format!("h{:016x}", fingerprint(text.as_bytes()))
}
