//! Writing an op's `OpDef`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Attribute, Error, Expr, Lit, Meta, Result};

use crate::model::{Op, spelling};
use crate::shown_at;
use crate::syntax::{Arity, Constraint, Part, Property};

pub fn table(ir: &TokenStream, op: &Op) -> Result<TokenStream> {
    let (keys, name, table, view) = (&op.keys, &op.name, op.table_name(), &op.view);
    let mut lists: Vec<(&str, Vec<TokenStream>)> = Vec::new();
    let named = [
        ("operands", &keys.operands),
        ("results", &keys.results),
        ("regions", &keys.regions),
        ("successors", &keys.successors),
    ];
    lists.extend(named.map(|(field, parts)| (field, parts.iter().map(|one| part(ir, one)).collect())));
    let segments = op.has_segments.then(|| {
        let kind = quote!(&<#ir::DenseI32 as #ir::Property>::KIND);
        quote!(#ir::PropertyDef { name: "operandSegmentSizes", kind: #kind, presence: #ir::Presence::Optional, constraint: None })
    });
    lists.push(("properties", keys.properties.iter().map(|one| property(ir, one)).chain(segments).collect()));
    let rules = op.rules.iter().map(|rule| {
        let (target, source, mirror, map) =
            (rule.target.side(ir), rule.source.side(ir), rule.mirror, optional(&rule.map));
        quote!(#ir::__private::TypeRule { target: #target, source: #source, map: #map, mirror: #mirror })
    });
    lists.push(("type_rules", rules.collect()));
    lists.push(("parents", keys.parents.iter().map(ToTokens::to_token_stream).collect()));
    lists.push(("interfaces", keys.interfaces.iter().map(|interface| quote!(&#interface)).collect()));
    let patterns = keys.patterns.iter().map(|pattern| {
        let name = pattern.to_token_stream().to_string().replace(' ', "");
        let rewrite = with_view(view, pattern, &["b"]);
        quote!(#ir::Pattern { name: #name, rewrite: #rewrite })
    });
    lists.push(("patterns", patterns.collect()));

    let filled = lists.into_iter().filter(|list| !list.1.is_empty());
    let mut fields: Vec<_> = filled.map(|(field, items)| (field, quote!(const { &[#(#items),*] }))).collect();
    let (traits, doc, slot) = (&keys.traits, doc(&op.attributes), keys.properties.len());
    fields.push(("traits", quote!(#ir::Traits::NONE #(.with(#ir::Traits::#traits))*)));
    fields.push(("doc", quote!(#doc)));
    fields.extend(op.has_segments.then(|| ("segments", quote!(Some(#slot)))));
    fields.extend(effects(ir, op)?.map(|effects| ("effects", effects)));
    fields.push(("syntax", syntax(ir, op)?));
    fields.extend(keys.format.as_ref().map(|format| ("format", quote!(Some(#format)))));
    fields.extend(names(op).map(|names| ("names", quote!(Some(#names)))));
    for (key, value) in &keys.single {
        let value = match key.as_str() {
            "infer" => quote!(Some(#value)),
            "terminator" => quote!(Some(|| <#value as #ir::OpView>::DEF)),
            "default_dialect" => quote!(#value),
            "verify" | "verify_regions" => optional(&Some(with_view(view, value, &["ir"]))),
            "verify_symbols" | "fold" => optional(&Some(with_view(view, value, &["ir", "more"]))),
            _ => continue,
        };
        fields.push((key, value));
    }
    let (fields, values): (Vec<_>, Vec<_>) =
        fields.into_iter().map(|(field, value)| (format_ident!("{field}"), value)).unzip();
    Ok(quote! {
        #[allow(non_upper_case_globals, unused_parens, clippy::useless_conversion, clippy::redundant_closure, clippy::redundant_closure_call)]
        static #table: #ir::OpDef = {
            let mut def = #ir::OpDef::new(#name, &DIALECT);
            #(def.#fields = #values;)*
            def
        };
    })
}

/// A closure that calls a hook with the op or its view, and the `others`. A wrong signature is reported at the hook.
fn with_view(view: &syn::Ident, hook: &Expr, others: &[&str]) -> TokenStream {
    let span = shown_at(hook);
    let (view, others) = (format_ident!("{view}", span = span), others.iter().map(|name| syn::Ident::new(name, span)));
    let others: Vec<_> = others.collect();
    quote_spanned!(span=> |op, #(#others),*| (#hook)(#view(op).into(), #(#others),*))
}

fn optional(value: &Option<impl ToTokens>) -> TokenStream {
    value.as_ref().map_or_else(|| quote!(None), |value| quote!(Some(#value)))
}

pub fn doc(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => string_in(&pair.value),
        _ => None,
    });
    lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_string()).collect::<Vec<_>>().join("\n")
}

fn string_in(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Group(group) => string_in(&group.expr),
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

fn part(ir: &TokenStream, part: &Part) -> TokenStream {
    let name = spelling(&part.name);
    let arity = match part.arity {
        Arity::One => quote!(One),
        Arity::Optional => quote!(Optional),
        Arity::Variadic => quote!(Variadic),
    };
    let constraint = match &part.constraint {
        Constraint::None => quote!(#ir::constraints::ANY),
        Constraint::Set(set) => quote!(#set),
        Constraint::Exact(ty) => quote!(#ir::TypeConstraint::exact(|| #ty)),
    };
    quote!(#ir::PartDef { name: #name, arity: #ir::Arity::#arity, constraint: #constraint })
}

fn property(ir: &TokenStream, property: &Property) -> TokenStream {
    let (name, ty, constraint) = (spelling(&property.name), &property.ty, optional(&property.constraint));
    let default = property.default.as_ref().map(|value| {
        quote!(|| {
            static DEFAULT: ::std::sync::OnceLock<#ir::Attr> = ::std::sync::OnceLock::new();
            *DEFAULT.get_or_init(|| <#ty as #ir::Property>::into_attr(#value))
        })
    });
    let presence = match (property.optional, default) {
        (false, None) => quote!(Required),
        (true, None) => quote!(Optional),
        (false, Some(default)) => quote!(Filled(#default)),
        (true, Some(default)) => quote!(Implied(#default)),
    };
    quote!(#ir::PropertyDef { name: #name, kind: &<#ty as #ir::Property>::KIND, presence: #ir::Presence::#presence, constraint: #constraint })
}

fn effects(ir: &TokenStream, op: &Op) -> Result<Option<TokenStream>> {
    let Some(declared) = &op.keys.effects else { return Ok(None) };
    let mut effects = Vec::new();
    for (kind, target) in declared {
        let kind = match kind.to_string().as_str() {
            "read" => quote!(Read),
            "write" => quote!(Write),
            "allocate" => quote!(Allocate),
            "free" => quote!(Free),
            _ => return Err(Error::new(kind.span(), "an effect is `read`, `write`, `allocate` or `free`")),
        };
        let side = optional(&target.as_ref().map(|name| op.typed(name)).transpose()?.map(|place| place.side(ir)));
        effects.push(quote!(#ir::EffectDef(#ir::EffectKind::#kind, #side)));
    }
    Ok(Some(quote!(Some(const { &[#(#effects),*] }))))
}

fn syntax(ir: &TokenStream, op: &Op) -> Result<TokenStream> {
    let view = &op.view;
    match (&op.keys.format, op.keys.single.get("parse"), op.keys.single.get("print")) {
        (Some(format), ..) => {
            let elements = crate::format::compile(ir, op, &format.value());
            let elements =
                elements.map_err(|why| Error::new(format.span(), format!("in the format of `{view}`: {why}")))?;
            Ok(quote!(#ir::Syntax::Format(const { #elements })))
        }
        (None, Some(parse), Some(print)) => {
            let print = with_view(view, print, &["p"]);
            Ok(quote!(#ir::Syntax::Hooks(#parse, #print)))
        }
        (None, None, None) => Ok(quote!(#ir::Syntax::Generic)),
        (None, Some(alone), None) | (None, None, Some(alone)) => {
            Err(Error::new_spanned(alone, "`parse` and `print` go together"))
        }
    }
}

fn names(op: &Op) -> Option<TokenStream> {
    let view = &op.view;
    let names: Vec<_> = match op.keys.single.get("names").map(|hook| (hook, string_in(hook))) {
        Some((hook, None)) => return Some(with_view(view, hook, &["ir", "name"])),
        Some((_, Some(first))) => vec![first],
        None if op.keys.results.len() > 1 => op.keys.results.iter().map(|part| spelling(&part.name)).collect(),
        None => return None,
    };
    Some(quote!(|op, ir, name| {
        for (group, wish) in [#(#names),*].into_iter().enumerate() {
            op.result_group(ir, group).iter().take(1).for_each(|&first| name(first, wish));
        }
    }))
}
