//! Calls of kernels, with the handling of their NULLs, errors and owned results.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use table_core::DataType;
use table_planner::expr::{Argument, Call, Expr, ExprKind, Failure, Form};
use table_planner::rust::RustType;

use super::expr::{Code, Emitter};
use crate::spell::Speller;

/// The nullable arguments of a call, each with the variable that holds it if it is not NULL.
type Unwrapped = Vec<(Ident, Code)>;

impl Emitter<'_> {
    pub(super) fn call(&mut self, call: &Call, result: &DataType) -> Code {
        let (mut unwrapped, mut outer_effects) = (Unwrapped::new(), 0);
        let effects_before = self.effects;
        let mut arguments: Vec<Code> = Vec::new();
        if call.kernel.is_buffered {
            arguments.push(Code::compound(self.state(
                "buffer",
                quote!(String),
                quote!(String::new()),
            )));
        }
        for argument in &call.arguments {
            arguments.push(self.argument(argument, call, &mut unwrapped, &mut outer_effects));
        }
        let code = self.outcome(call, invocation(call, arguments, result));
        let is_pure = self.effects == effects_before + outer_effects;
        let gives_option = call.kernel.gives_option();
        let (variables, mut values): (Vec<_>, Vec<_>) = unwrapped.into_iter().unzip();
        let found = if gives_option { code.tokens.clone() } else { quote!(Some(#code)) };
        match &variables[..] {
            [] => code,
            [variable] if is_pure => {
                let (value, method) = (
                    values.remove(0).atom(),
                    if gives_option { quote!(and_then) } else { quote!(map) },
                );
                Code::atomic(quote!(#value.#method(|#variable| #code)))
            }
            [variable] => Code::compound(
                quote!(if let Some(#variable) = #(#values)* { #found } else { None }),
            ),
            _ => Code::compound(
                quote!(if let (#(Some(#variables)),*) = (#(#values),*) { #found } else { None }),
            ),
        }
    }

    /// `outer_effects` counts those of the nullable arguments, which are evaluated before the call.
    fn argument(
        &mut self,
        argument: &Argument,
        call: &Call,
        unwrapped: &mut Unwrapped,
        outer_effects: &mut usize,
    ) -> Code {
        let speller = Speller::default();
        match argument {
            Argument::Strict(value) if value.is_nullable() => {
                let effects_before = self.effects;
                let code = self.expr(value);
                *outer_effects += self.effects - effects_before;
                let variable = self.unwrapped_name(value, call);
                unwrapped.push((variable.clone(), code));
                Code::atomic(variable.into_token_stream())
            }
            Argument::Strict(value) | Argument::Raw(value) => self.expr(value),
            Argument::List(items) => {
                let items: Vec<Code> = items
                    .iter()
                    .map(|item| self.argument(item, call, unwrapped, outer_effects))
                    .collect();
                Code::compound(quote!(&[#(#items),*]))
            }
            Argument::Setting(setting) => Code::compound(speller.setup(&setting.setup())),
            Argument::State(ty, setting) => {
                let name =
                    if let RustType::Named(path, _) = ty { path.rsplit(':').next() } else { None };
                Code::compound(self.state(
                    name.unwrap_or("state"),
                    speller.rust_type(ty),
                    speller.setup(&setting.setup()),
                ))
            }
            Argument::Lambda(body) => {
                let operand = self.names.variable("item");
                self.operands.push(operand.clone());
                let body = self.owned_block(body, |owned| quote!(Ok(#owned)));
                self.operands.pop();
                Code::compound(quote!(|#operand| #body))
            }
        }
    }

    /// A column keeps its name, unless another argument reads it too.
    fn unwrapped_name(&mut self, value: &Expr, call: &Call) -> Ident {
        let ExprKind::Column(id) = &value.kind else { return self.names.variable("value") };
        let whole = Expr::new(ExprKind::Call(call.clone().into()), value.data_type.clone());
        match whole.children().iter().filter(|argument| argument.columns().contains(id)).count() {
            1 => self.variables[id].clone(),
            _ => self.names.variable(&id.name),
        }
    }

    /// From what the kernel returns to a borrowed value, in an `Option` if it can be NULL.
    fn outcome(&mut self, Call { kernel, site, .. }: &Call, mut code: Code) -> Code {
        let failure = match kernel.failure {
            Failure::Never => None,
            Failure::Faults => {
                let (sql, location) = (self.source.excerpt(site.0), self.source.location(site.0));
                Some(quote!(.at(#sql, #location)?))
            }
            Failure::Propagates => Some(quote!(?)),
            Failure::Caught => Some(quote!(.ok())),
        };
        self.effects += usize::from(kernel.returns_early());
        let options = kernel.options + u8::from(kernel.failure == Failure::Caught);
        for suffix in failure.into_iter().chain((1..options).map(|_| quote!(.flatten()))) {
            code = Code::atomic([code.atom(), suffix].into_iter().collect());
        }
        if !kernel.is_owned {
            return code;
        }
        let owned = self.temporary();
        Code::compound(quote!({ #owned = #code; #owned.lend() }))
    }
}

fn invocation(call: &Call, mut arguments: Vec<Code>, result: &DataType) -> Code {
    let speller = Speller::default();
    let generics: Vec<_> = call.kernel.generics.iter().map(|ty| speller.rust_type(ty)).collect();
    let generics = (!generics.is_empty()).then(|| quote!(::<#(#generics),*>));
    let symbol = |op: &str| op.parse::<TokenStream>().unwrap_or_default();
    let mut next = || arguments.remove(0).atom();
    match &call.kernel.form {
        Form::Function(function) => {
            let path = speller.path(function.rust_path());
            Code::atomic(quote!(#path #generics(#(#arguments),*)))
        }
        Form::Bound(index) => {
            let function = super::function_type(*index);
            Code::atomic(quote!(#function::call(#(#arguments),*)))
        }
        Form::Method(method) => {
            let (receiver, name) = (next(), format_ident!("{}", method.rust_path()));
            Code::atomic(quote!(#receiver.#name #generics(#(#arguments),*)))
        }
        Form::Infix(op) => Code::compound([next(), symbol(op), next()].into_iter().collect()),
        Form::Prefix(op) => Code::compound([symbol(op), next()].into_iter().collect()),
        Form::As => Code::compound(
            [next(), quote!(as), speller.owned(&result.kind.clone().not_null())]
                .into_iter()
                .collect(),
        ),
        Form::Field(path) => {
            let (record, path) = (next(), path.iter().map(|&index| syn::Index::from(index)));
            Code::atomic(quote!(#record.0 #(.#path)*))
        }
    }
}
