//! The arguments of every attribute.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::meta::ParseNestedMeta;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Error, Expr, Ident, LitStr, Path, Result};

const TIERS: [&str; 5] = ["Alpha", "Beta", "Gamma", "Delta", "Epsilon"];

#[derive(Default)]
pub struct Options {
    pub name: Option<LitStr>,
    pub tier: Option<Ident>,
    pub cfg: Option<TokenStream>,
    pub sample: Option<Expr>,
    pub samples: Option<Expr>,
    pub encode_with: Option<Expr>,
    pub partial: bool,
    pub canonical: bool,
    pub vm: Option<Path>,
    pub scenarios: Option<Expr>,
    pub files: Option<LitStr>,
    pub with: Option<Expr>,
    pub skip: bool,
    pub encode: Option<Expr>,
    pub decode: Option<Expr>,
    pub examples: Option<Expr>,
}

impl Options {
    /// Parses arguments, each of which must be among `allowed` and given once.
    pub fn parse(arguments: TokenStream, allowed: &[&str]) -> Result<Self> {
        let mut options = Self::default();
        let mut seen = Vec::new();
        let parser = syn::meta::parser(|meta| {
            let key = meta.path.require_ident()?.to_string();
            if !allowed.contains(&key.as_str()) {
                return Err(
                    meta.error(format!("unknown argument: expected {}", allowed.join(", ")))
                );
            }
            if seen.contains(&key) {
                return Err(meta.error(format!("`{key}` is given twice")));
            }
            options.set(&key, &meta)?;
            seen.push(key);
            Ok(())
        });
        parser.parse2(arguments)?;
        Ok(options)
    }

    /// Parses each `#[conformant(...)]` among `attributes`.
    pub fn each(attributes: &[Attribute], allowed: &[&str]) -> Result<Vec<Self>> {
        ours(attributes)
            .map(|attribute| Self::parse(attribute.meta.require_list()?.tokens.clone(), allowed))
            .collect()
    }

    fn set(&mut self, key: &str, meta: &ParseNestedMeta<'_>) -> Result<()> {
        match key {
            "partial" => self.partial = true,
            "canonical" => self.canonical = true,
            "vm" => self.vm = Some(meta.value()?.parse()?),
            "skip" => self.skip = true,
            "cfg" => {
                let condition;
                syn::parenthesized!(condition in meta.input);
                self.cfg = Some(condition.parse()?);
            }
            "tier" => self.tier = Some(tier(meta.value()?)?),
            "name" => self.name = Some(meta.value()?.parse()?),
            "files" => self.files = Some(meta.value()?.parse()?),
            "sample" => self.sample = Some(meta.value()?.parse()?),
            "samples" => self.samples = Some(meta.value()?.parse()?),
            "scenarios" => self.scenarios = Some(meta.value()?.parse()?),
            "encode_with" => self.encode_with = Some(meta.value()?.parse()?),
            "encode" => self.encode = Some(meta.value()?.parse()?),
            "decode" => self.decode = Some(meta.value()?.parse()?),
            "examples" => self.examples = Some(meta.value()?.parse()?),
            _ => self.with = Some(meta.value()?.parse()?),
        }
        Ok(())
    }

    pub fn required_name(&self, at: Span) -> Result<&LitStr> {
        self.name
            .as_ref()
            .ok_or_else(|| Error::new(at, "give the entry a name: `name = \"crate::Item@v1\"`"))
    }

    /// The tier as a path, through the crate `root`.
    pub fn required_tier(&self, root: &TokenStream, at: Span) -> Result<TokenStream> {
        let missing = || {
            Error::new(
                at,
                "give the entry a tier, such as `tier = gamma`, the lowest that is enforced",
            )
        };
        let tier = self.tier.as_ref().ok_or_else(missing)?;
        Ok(quote!(#root::Tier::#tier))
    }
}

/// The `#[conformant]` attributes among `attributes`.
pub fn ours(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("conformant"))
}

/// Reads `gamma`, `"gamma"` or `Tier::Gamma` as the variant's name.
fn tier(input: ParseStream<'_>) -> Result<Ident> {
    let span = input.span();
    let word = match input.parse::<Option<LitStr>>()? {
        Some(text) => text.value(),
        None => input
            .parse::<Path>()?
            .segments
            .last()
            .map(|last| last.ident.to_string())
            .unwrap_or_default(),
    };
    let variant = TIERS.iter().find(|tier| tier.eq_ignore_ascii_case(&word));
    let variant =
        variant.ok_or_else(|| Error::new(span, "expected alpha, beta, gamma, delta or epsilon"))?;
    Ok(format_ident!("{variant}", span = span))
}
