//! Expressions as Rust. Each evaluates to the borrowed form of its value.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use table_planner::expr::{ColumnId, Expr, ExprKind};
use table_planner::source::Source;

use super::names::{self, Names};
use crate::spell::{Speller, is_copy, row};

/// The names that a generated function has of its own.
const RESERVED: &[&str] = &["kind", "next", "constant", "evaluate", "processing_time"];

/// A Rust expression.
pub struct Code {
    pub tokens: TokenStream,
    /// Whether it can be an operand or a receiver without parentheses.
    is_atom: bool,
}

impl Code {
    pub fn atomic(tokens: TokenStream) -> Self {
        Self { tokens, is_atom: true }
    }

    pub fn compound(tokens: TokenStream) -> Self {
        Self { tokens, is_atom: false }
    }

    pub fn atom(self) -> TokenStream {
        let tokens = self.tokens;
        if self.is_atom { tokens } else { quote!((#tokens)) }
    }
}

impl ToTokens for Code {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }
}

/// Something that an operator keeps from row to row.
pub struct Field {
    pub name: Ident,
    pub ty: TokenStream,
    pub value: TokenStream,
}

/// Writes the expressions of one function.
pub struct Emitter<'a> {
    pub(super) source: &'a Source,
    pub(super) names: Names,
    pub(super) variables: BTreeMap<ColumnId, Ident>,
    /// The innermost is last.
    pub(super) operands: Vec<Ident>,
    /// Declarations of the variables that own what the code so far borrows.
    temporaries: Vec<TokenStream>,
    /// `None` in the code of a constant, which runs before the operator exists.
    fields: Option<Vec<Field>>,
    constants: Vec<(Expr, TokenStream)>,
    /// Counts the code that cannot stand in a closure: `?`, and borrows of temporaries and fields.
    pub(super) effects: usize,
}

impl<'a> Emitter<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self {
            source,
            names: Names::avoiding(RESERVED),
            variables: BTreeMap::new(),
            operands: Vec::new(),
            temporaries: Vec::new(),
            fields: Some(Vec::new()),
            constants: Vec::new(),
            effects: 0,
        }
    }

    pub fn declare(&mut self, column: &ColumnId) -> Ident {
        let variable = self.names.variable(&column.name);
        self.variables.insert(column.clone(), variable.clone());
        variable
    }

    pub fn take_temporaries(&mut self) -> TokenStream {
        self.temporaries.drain(..).collect()
    }

    pub fn into_fields(self) -> Vec<Field> {
        self.fields.unwrap_or_default()
    }

    /// A variable that is declared ahead, so that it outlives the branch that gives it its value.
    pub(super) fn temporary(&mut self) -> Ident {
        let name = self.names.variable("owned");
        self.temporaries.push(quote!(let #name;));
        self.effects += 1;
        name
    }

    /// A mutable borrow of something that is kept from row to row.
    pub(super) fn state(&mut self, name: &str, ty: TokenStream, value: TokenStream) -> TokenStream {
        let name = self.names.variable(name);
        self.effects += 1;
        let Some(fields) = &mut self.fields else {
            self.temporaries.push(quote!(let mut #name: #ty = #value;));
            return quote!(&mut #name);
        };
        fields.push(Field { name: name.clone(), ty, value });
        quote!(&mut self.#name)
    }

    /// A block that gives the expression's value, owned, and has its temporaries to itself.
    pub(super) fn owned_block(
        &mut self,
        expr: &Expr,
        wrap: impl FnOnce(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let outer = std::mem::take(&mut self.temporaries);
        let (code, ty) = (self.expr(expr), Speller::default().owned(&expr.data_type));
        let value =
            wrap(if is_copy(expr.sql_type()) { code.tokens } else { quote!(<#ty>::own(#code)) });
        let temporaries = std::mem::replace(&mut self.temporaries, outer);
        if temporaries.is_empty() { value } else { quote!({ #(#temporaries)* #value }) }
    }

    pub fn expr(&mut self, expr: &Expr) -> Code {
        match &expr.kind {
            ExprKind::Column(id) => Code::atomic(self.variables[id].to_token_stream()),
            ExprKind::Operand => Code::atomic(self.operands.last().to_token_stream()),
            ExprKind::Literal(literal) => super::literal::code(literal, &expr.data_type),
            ExprKind::Parameter(_, name) => lent(names::parameter(name).into_token_stream(), expr),
            ExprKind::Constant(value) => self.constant(value),
            ExprKind::Nullable(inner) => {
                let inner = self.expr(inner);
                Code::atomic(quote!(Some(#inner)))
            }
            ExprKind::Call(call) => self.call(call, &expr.data_type),
            ExprKind::And(operands) => self.connective(operands, false),
            ExprKind::Or(operands) => self.connective(operands, true),
            ExprKind::Case(arms, otherwise) => {
                let (conditions, results): (Vec<_>, Vec<_>) =
                    arms.iter().map(|(when, then)| (self.expr(when), self.expr(then))).unzip();
                let otherwise = self.expr(otherwise);
                Code::compound(quote!(#(if #conditions { #results } else)* { #otherwise }))
            }
            ExprKind::Coalesce(operands) => self.coalesce(operands, expr.is_nullable()),
            ExprKind::Record(fields) => {
                let fields = row(fields.iter().map(|field| self.expr(field)));
                Code::atomic(quote!(Record(#fields)))
            }
            ExprKind::With(value, body) => {
                let (value, operand) = (self.expr(value), self.names.variable("operand"));
                self.operands.push(operand.clone());
                let body = self.expr(body);
                self.operands.pop();
                Code::compound(quote!({ let #operand = #value; #body }))
            }
        }
    }

    fn constant(&mut self, value: &Expr) -> Code {
        self.effects += usize::from(value.can_fail());
        if let Some((_, code)) =
            self.constants.iter().find(|(known, _)| known == value && !value.can_fail())
        {
            return Code::atomic(code.clone());
        }
        let name = match &value.kind {
            ExprKind::Parameter(_, name) => self.names.variable(name),
            _ => self.names.variable("fixed"),
        };
        let mut before_rows = Emitter { fields: None, ..Emitter::new(self.source) };
        let ty = Speller::default().owned(&value.data_type);
        let (field, code) = if value
            .contains(&|part| part.as_call().is_some_and(|call| call.kernel.returns_early()))
        {
            let block = before_rows.owned_block(value, |owned| quote!(Ok(#owned)));
            self.effects += 1;
            (
                Field {
                    ty: quote!(Result<#ty>),
                    value: quote!(evaluate(|| #block)),
                    name: name.clone(),
                },
                quote!(constant(&self.#name)?),
            )
        } else {
            let code = lent(quote!(self.#name), value).tokens;
            self.constants.push((value.clone(), code.clone()));
            (Field { ty, value: before_rows.owned_block(value, |owned| owned), name }, code)
        };
        self.fields.get_or_insert_default().push(field);
        Code::atomic(code)
    }

    /// `decisive` is the value of an operand that settles the result: false for `AND`.
    fn connective(&mut self, operands: &[Expr], decisive: bool) -> Code {
        let is_nullable = operands[0].is_nullable();
        let operands: Vec<Code> = operands.iter().map(|operand| self.expr(operand)).collect();
        if !is_nullable {
            let operands = operands.into_iter().map(Code::atom).collect();
            return Code::compound(balanced(
                operands,
                &if decisive { quote!(||) } else { quote!(&&) },
            ));
        }
        let (result, neutral) = (self.names.variable("truth"), !decisive);
        let steps = operands
            .iter()
            .map(|operand| quote!(null::settles(&mut #result, #decisive, #operand)))
            .collect();
        let steps = balanced(steps, &quote!(||));
        Code::compound(quote!({ let mut #result = Some(#neutral); let _ = #steps; #result }))
    }

    fn coalesce(&mut self, operands: &[Expr], is_nullable: bool) -> Code {
        let [first, rest @ ..] = operands else { unreachable!("COALESCE has an operand") };
        let first = self.expr(first);
        if rest.is_empty() {
            return first;
        }
        let is_cheap = matches!(rest, [only] if only.is_trivial());
        let fallback = self.coalesce(rest, is_nullable);
        if is_cheap {
            let (first, method) =
                (first.atom(), if is_nullable { quote!(or) } else { quote!(unwrap_or) });
            return Code::atomic(quote!(#first.#method(#fallback)));
        }
        let value = self.names.variable("value");
        let found = if is_nullable { quote!(Some(#value)) } else { quote!(#value) };
        Code::compound(quote!(if let Some(#value) = #first { #found } else { #fallback }))
    }
}

/// Borrows from a place that owns the value of `expr`.
fn lent(place: TokenStream, expr: &Expr) -> Code {
    Code::atomic(if is_copy(expr.sql_type()) { place } else { quote!(#place.lend()) })
}

/// A long chain is halved, since the compiler recurses once for each operator in a flat one.
fn balanced(mut operands: Vec<TokenStream>, op: &TokenStream) -> TokenStream {
    if operands.len() > 32 {
        let later = operands.split_off(operands.len() / 2);
        let (earlier, later) = (balanced(operands, op), balanced(later, op));
        return quote!((#earlier) #op (#later));
    }
    let first = operands.remove(0);
    quote!(#first #(#op #operands)*)
}
