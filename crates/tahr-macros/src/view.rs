//! Writing an op's typed view: getters, setters and builders.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::Ident;

use crate::model::{Op, Place, spelling};
use crate::syntax::{Arity, Part, Property};

pub fn view(ir: &TokenStream, op: &Op) -> TokenStream {
    let (attributes, view, table) = (&op.attributes, &op.view, op.table_name());
    let summary = format!("\n`{}`", op.name.value());
    let methods = op.places().map(|(place, name)| accessors(ir, op, place, name));
    let builders = builders(ir, op);
    quote! {
        #(#attributes)*
        #[doc = #summary]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct #view(#ir::Op);

        impl #ir::OpView for #view {
            const DEF: &'static #ir::OpDef = &#table;

            #[inline]
            fn wrap(op: #ir::Op) -> Self {
                Self(op)
            }
        }

        impl ::std::ops::Deref for #view {
            type Target = #ir::Op;

            #[inline]
            fn deref(&self) -> &#ir::Op {
                &self.0
            }
        }

        impl From<#view> for #ir::Op {
            #[inline]
            fn from(view: #view) -> Self {
                view.0
            }
        }

        #[allow(dead_code, clippy::too_many_arguments, clippy::wrong_self_convention)]
        impl #view {
            #(#methods)*
            #builders
        }
    }
}

fn snake_case(name: &Ident) -> String {
    let mut snake = String::new();
    let mut after_lower = false;
    for letter in spelling(name).chars() {
        snake.extend((letter.is_uppercase() && after_lower).then_some('_'));
        snake.push(letter.to_ascii_lowercase());
        after_lower = letter.is_lowercase() || letter.is_ascii_digit();
    }
    snake
}

fn method_name(name: &Ident) -> Ident {
    Ident::new_raw(&snake_case(name), proc_macro2::Span::call_site())
}

/// The Rust type for a part that has `arity` many of `item`.
fn carrier(arity: Arity, item: TokenStream) -> TokenStream {
    match arity {
        Arity::One => item,
        Arity::Optional => quote!(Option<#item>),
        Arity::Variadic => quote!(&[#item]),
    }
}

fn as_slice(arity: Arity, name: &Ident) -> TokenStream {
    match arity {
        Arity::One => quote!(&[#name][..]),
        Arity::Optional => quote!(#name.as_slice()),
        Arity::Variadic => quote!(#name),
    }
}

/// What a property is passed as, and how that becomes its attribute. Lists and names may be given in any form.
fn property_input(ir: &TokenStream, property: &Property, name: &Ident) -> (TokenStream, TokenStream) {
    let (ty, spelled) = (&property.ty, property.ty.to_token_stream().to_string());
    if ["FlatSymbol", "SymbolName", "DenseI64", "DenseI32", "I64List"].iter().any(|wrapper| spelled.ends_with(wrapper))
    {
        return (quote!(impl Into<#ty>), quote!(<#ty as #ir::Property>::into_attr(#name.into())));
    }
    (quote!(#ty), quote!(<#ty as #ir::Property>::into_attr(#name)))
}

fn accessors(ir: &TokenStream, op: &Op, place: Place, name: &Ident) -> TokenStream {
    let value = format_ident!("value");
    let arity = op.part(place).map_or(Arity::One, |part| part.arity);
    let from_group = |item: TokenStream, group: TokenStream| match arity {
        Arity::One => (item, quote!(#group[0])),
        Arity::Optional => (carrier(arity, item), quote!(#group.first().copied())),
        Arity::Variadic => (carrier(arity, item), group),
    };
    let among = |parts: &[Part], group: usize, all: TokenStream| {
        let after = parts.len() - group - 1;
        match parts[..group].iter().all(|part| part.arity == Arity::One) {
            true if arity == Arity::One => quote!((&#all[#group..])),
            true => quote!({ let all = #all; &all[#group..all.len() - #after] }),
            false => quote!(({ let all = #all; &all[all.len() - #after - 1..] })),
        }
    };
    let ((output, read), write) = match place {
        Place::Operand(group) => {
            let is_fixed = op.keys.operands[..=group].iter().all(|part| part.arity == Arity::One);
            let values =
                if is_fixed { quote!(self.0.operands(ir)[#group..]) } else { quote!(self.0.operand_group(ir, #group)) };
            let slice = as_slice(arity, &value);
            (
                from_group(quote!(#ir::Value), values),
                Some((carrier(arity, quote!(#ir::Value)), quote!(ir.set_operand_group(self.0, #group, #slice)))),
            )
        }
        Place::Result(group) => (from_group(quote!(#ir::Value), quote!(self.0.result_group(ir, #group))), None),
        Place::Region(group) => {
            (from_group(quote!(#ir::Region), among(&op.keys.regions, group, quote!(self.0.regions(ir)))), None)
        }
        Place::Successor(group) => {
            (from_group(quote!(#ir::Block), among(&op.keys.successors, group, quote!(self.0.successors(ir)))), None)
        }
        Place::Property(slot) => {
            let property = &op.keys.properties[slot];
            let (ty, stored) = (&property.ty, quote!(self.0.properties(ir)[#slot]));
            let (read, input, attr) = if property.is_flag() {
                ((quote!(bool), quote!(#stored.is_some())), quote!(bool), quote!(value.then(#ir::Attr::unit)))
            } else if property.optional && property.default.is_none() {
                let read = quote!(#stored.and_then(<#ty as #ir::Property>::from_attr));
                ((quote!(Option<#ty>), read), quote!(Option<#ty>), quote!(value.map(<#ty as #ir::Property>::into_attr)))
            } else {
                let (input, attr) = property_input(ir, property, &value);
                ((quote!(#ty), quote!(#ir::__private::read_property(self.0, ir, #slot))), input, quote!(Some(#attr)))
            };
            (read, Some((input, quote!(ir.set_property(self.0, #slot, #attr)))))
        }
    };
    let (getter, setter) = (method_name(name), format_ident!("set_{}", snake_case(name)));
    let (getter_doc, setter_doc) = (format!("Gives `{}`.", spelling(name)), format!("Changes `{}`.", spelling(name)));
    let setter = write.map(|(input, write)| {
        quote! {
            #[doc = #setter_doc]
            #[inline]
            pub fn #setter(self, ir: &mut #ir::Ir, value: #input) -> Self {
                #write;
                self
            }
        }
    });
    quote! {
        #[doc = #getter_doc]
        #[inline]
        pub fn #getter(self, ir: &#ir::Ir) -> #output {
            #read
        }
        #setter
    }
}

fn builders(ir: &TokenStream, op: &Op) -> TokenStream {
    let (keys, table) = (&op.keys, op.table_name());
    let mut parameters: Vec<(Ident, TokenStream)> = Vec::new();
    let mut declare = |parts: &[Part], item: TokenStream, suffix: &str| -> Vec<TokenStream> {
        let declare_one = |part: &Part| {
            let name = Ident::new_raw(&(snake_case(&part.name) + suffix), proc_macro2::Span::call_site());
            parameters.push((name.clone(), carrier(part.arity, item.clone())));
            as_slice(part.arity, &name)
        };
        parts.iter().map(declare_one).collect()
    };
    let results = if op.undetermined(|place| matches!(place, Place::Operand(_))).is_empty() {
        quote!(None)
    } else {
        let groups = declare(&keys.results, quote!(#ir::Type), "_type");
        quote!(Some(&[#(#groups),*]))
    };
    let operands = declare(&keys.operands, quote!(#ir::Value), "");
    let successors = declare(&keys.successors, quote!(#ir::Block), "");
    let mut steps = Vec::new();
    for part in &keys.regions {
        let count = format_ident!("{}_count", snake_case(&part.name));
        steps.push(if part.arity == Arity::One {
            quote!(op_state.regions.push(builder.create_region());)
        } else {
            parameters.push((count.clone(), quote!(usize)));
            quote!(op_state.regions.extend((0..#count).map(|_| builder.create_region()));)
        });
    }
    for (slot, property) in keys.properties.iter().enumerate().filter(|(_, property)| property.is_required()) {
        let name = method_name(&property.name);
        let (input, attr) = property_input(ir, property, &name);
        parameters.push((name, input));
        steps.push(quote!(op_state.properties[#slot] = Some(#attr);));
    }
    let (names, types): (Vec<_>, Vec<_>) = parameters.into_iter().unzip();
    let emit = matches!(keys.results[..], [Part { arity: Arity::One, .. }]).then(|| {
        quote! {
            /// Creates the op, and gives its result.
            #[inline]
            pub fn emit(builder: &mut #ir::Builder, #(#names: #types),*) -> #ir::Value {
                Self::build(builder, #(#names),*).0.result(builder)
            }
        }
    });
    quote! {
        /// Creates the op at the builder's place.
        #[inline]
        pub fn build(builder: &mut #ir::Builder, #(#names: #types),*) -> Self {
            #[allow(unused_mut)]
            let mut op_state = #ir::OpState::new(&#table, builder.location);
            #(op_state.successors.extend_from_slice(#successors);)*
            #(#steps)*
            Self(builder.build_declared(op_state, &[#(#operands),*], #results))
        }
        #emit
    }
}
