//! `#[typed_table::function]`: hands a function's signature over to the queries that call it.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{FnArg, ItemFn, Pat, Path, ReturnType, Signature, Type};
use table_planner::bindings::{FunctionKind, RustColumn, RustFunction, RustValue};

use crate::all;
use crate::attributes::Attributes;
use crate::checks::{checked, proofs, sql_type_checks};
use crate::hand_over::{Arrival, Function, HandOver, Passing, chain};
use crate::type_syntax::{first_type_argument, is_one_of, item_type, ungrouped, written};
use crate::typed::{Typed, values};

/// The hand-over is a macro of the function's name, which would hide these.
const MACROS: &[&str] = &[
    "assert",
    "assert_eq",
    "assert_ne",
    "cfg",
    "column",
    "compile_error",
    "concat",
    "dbg",
    "env",
    "eprint",
    "eprintln",
    "file",
    "format",
    "include",
    "line",
    "matches",
    "panic",
    "print",
    "println",
    "sql",
    "sql_file",
    "stringify",
    "table",
    "todo",
    "unimplemented",
    "unreachable",
    "vec",
    "write",
    "writeln",
];

pub struct Model {
    attributes: Attributes,
    parameters: Vec<Parameter>,
    result: Typed,
    pub kind: FunctionKind,
    returns_result: bool,
    yields_results: bool,
}

struct Parameter {
    name: String,
    /// Its type, for messages.
    written: String,
    /// What crosses the bridge, which a reference may then be taken to.
    typed: Typed,
    passing: Passing,
}

pub fn begin(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut function: ItemFn = syn::parse2(item)?;
    let (visibility, signature) = (&function.vis, &function.sig);
    let described = quote!(#[table(#arguments)] #visibility #signature {});
    let hand_over = hand_over(&syn::parse2(described.clone())?, "finish_function", &described);
    remove_attributes(&mut function.sig);
    Ok(quote!(#function #hand_over))
}

/// The compiler does not know `#[table]` on a parameter.
pub fn remove_attributes(signature: &mut Signature) {
    for input in &mut signature.inputs {
        if let FnArg::Typed(parameter) = input {
            parameter.attrs.retain(|attribute| !attribute.path().is_ident("table"));
        }
    }
}

/// Starts the chain that ends in the macro `last`, which is given `input`.
pub fn hand_over(function: &ItemFn, last: &str, input: &TokenStream) -> TokenStream {
    match Model::read(function) {
        Ok(model) => {
            let (private, named) = (model.attributes.private(), model.named_types());
            let checks = checked(&function.sig.generics, &sql_type_checks(&private, &named));
            let last = format_ident!("{last}");
            [chain(&named, &quote!(#private::#last), input), checks].into_iter().collect()
        }
        Err(error) if MACROS.contains(&function.sig.ident.to_string().as_str()) => {
            error.into_compile_error()
        }
        Err(error) => broken(function, error.into_compile_error()),
    }
}

pub fn finish(tokens: TokenStream) -> syn::Result<TokenStream> {
    let Arrival::<ItemFn> { input, hand_overs } = syn::parse2(tokens)?;
    Ok(Model::read(&input)?.finish(&input, &hand_overs))
}

fn broken(function: &ItemFn, errors: TokenStream) -> TokenStream {
    [errors, HandOver::Broken.define(&function.sig.ident, &function.vis)].into_iter().collect()
}

impl Model {
    pub fn read(ItemFn { attrs, sig, .. }: &ItemFn) -> syn::Result<Self> {
        refuse_unsuited(sig)?;
        let attributes = Attributes::read(attrs, &["sql_type", "volatile", "crate"])?;
        let ReturnType::Type(_, returned) = &sig.output else {
            return Err(syn::Error::new_spanned(
                &sig.ident,
                "a function for SQL must return a value",
            ));
        };
        let success = success_type(returned);
        let item = item_type(success.unwrap_or(returned));
        let item_success = item.and_then(success_type);
        let result = item_success.or(item).or(success).unwrap_or(returned);
        Ok(Self {
            parameters: all(sig.inputs.iter().enumerate().map(Parameter::read))?,
            result: Typed::new(result, attributes.sql_type.clone()),
            kind: if item.is_some() { FunctionKind::Table } else { FunctionKind::Scalar },
            returns_result: success.is_some(),
            yields_results: item_success.is_some(),
            attributes,
        })
    }

    pub fn finish(&self, function: &ItemFn, hand_overs: &[HandOver]) -> TokenStream {
        match self.expand(function, hand_overs) {
            Ok(Some(expanded)) => expanded,
            Ok(None) => broken(function, quote!()),
            Err(error) => broken(function, error.into_compile_error()),
        }
    }

    fn types(&self) -> impl Iterator<Item = &Typed> {
        self.parameters.iter().map(|parameter| &parameter.typed).chain([&self.result])
    }

    fn named_types(&self) -> Vec<Path> {
        self.types().flat_map(Typed::named).collect()
    }

    fn expand(
        &self,
        function: &ItemFn,
        hand_overs: &[HandOver],
    ) -> syn::Result<Option<TokenStream>> {
        let Some(mut values) = values(self.types(), &mut hand_overs.iter())? else {
            return Ok(None);
        };
        let private = self.attributes.private();
        let RustValue { data_type: result, variants: result_variants, .. } =
            values.remove(self.parameters.len());
        let mut checks = proofs(&private, &self.named_types(), hand_overs);
        checks.extend(self.result.require(&private, "require_to_sql", &result));
        let parameters = self.parameters.iter().zip(values).map(
            |(Parameter { name, written, typed, .. }, value)| {
                checks.extend(typed.require(&private, "require_from_sql", &value.data_type));
                RustColumn {
                    name: name.clone(),
                    value: RustValue { rust_type: written.clone(), ..value },
                }
            },
        );
        let signature = RustFunction {
            name: function.sig.ident.unraw().to_string(),
            parameters: parameters.collect(),
            result,
            result_variants,
            kind: self.kind,
            // Without arguments, it would be a constant that nobody needs a function for.
            is_volatile: self.attributes.is_volatile || self.parameters.is_empty(),
        };
        let passing = self.parameters.iter().map(|parameter| parameter.passing).collect();
        let hand_over = HandOver::Function(Function {
            signature,
            passing,
            returns_result: self.returns_result,
            yields_results: self.yields_results,
        });
        let items = [
            hand_over.define(&function.sig.ident, &function.vis),
            checked(&function.sig.generics, &checks),
        ];
        Ok(Some(items.into_iter().collect()))
    }
}

impl Parameter {
    fn read((index, input): (usize, &FnArg)) -> syn::Result<Self> {
        let FnArg::Typed(parameter) = input else {
            return Err(syn::Error::new_spanned(input, "a function for SQL cannot be a method"));
        };
        let name = match &*parameter.pat {
            Pat::Ident(pattern) => pattern.ident.unraw().to_string(),
            _ => format!("f{index}"),
        };
        let (ty, passing) = crossing_type(&parameter.ty)?;
        let typed = Typed::new(&ty, Attributes::read(&parameter.attrs, &["sql_type"])?.sql_type);
        Ok(Self { name, written: written(&parameter.ty), typed, passing })
    }
}

/// Text and slices of SQL's own values are lent as they are. Other references need an owner.
fn crossing_type(ty: &Type) -> syn::Result<(Type, Passing)> {
    const LENT: &[&str] = &["u8", "i8", "i16", "i32", "i64", "f32", "f64", "bool", "String"];
    let Type::Reference(reference) = ungrouped(ty) else {
        return Ok((ty.clone(), Passing::AsItIs));
    };
    if reference.mutability.is_some() {
        return Err(syn::Error::new_spanned(
            ty,
            "SQL passes values, so a parameter cannot be `&mut`",
        ));
    }
    Ok(match ungrouped(&reference.elem) {
        Type::Slice(slice) if !is_one_of(&slice.elem, LENT) => {
            let element = &slice.elem;
            (syn::parse_quote!(::std::vec::Vec<#element>), Passing::AsSlice)
        }
        Type::Slice(_) => (ty.clone(), Passing::AsItIs),
        other if is_one_of(other, &["str"]) => (ty.clone(), Passing::AsItIs),
        other => (other.clone(), Passing::ByReference),
    })
}

/// The `T` of `Result<T, E>`, or of an alias such as `io::Result<T>`.
fn success_type(returned: &Type) -> Option<&Type> {
    first_type_argument(returned, |name| name.ends_with("Result"))
}

fn refuse_unsuited(signature: &Signature) -> syn::Result<()> {
    let name = &signature.ident;
    let refuse = |at: &dyn ToTokens, message: &str| Err(syn::Error::new_spanned(at, message));
    if MACROS.contains(&name.to_string().as_str()) {
        let message = format!(
            "this function would hide the macro `{name}!`\n\nhelp: rename it, and bind it as `fn my_{name} as {name}`"
        );
        return refuse(name, &message);
    }
    if let Some(word) = &signature.asyncness {
        return refuse(word, "an expression cannot wait, so a function for SQL cannot be `async`");
    }
    if let syn::Safety::Unsafe(word) = &signature.safety {
        return refuse(word, "a function for SQL cannot be `unsafe`");
    }
    match signature
        .generics
        .params
        .iter()
        .find(|parameter| !matches!(parameter, syn::GenericParam::Lifetime(_)))
    {
        Some(parameter) => refuse(
            parameter,
            "a function for SQL cannot be generic: its SQL types must be known where it is defined",
        ),
        None => Ok(()),
    }
}
